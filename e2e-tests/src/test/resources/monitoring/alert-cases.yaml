# For promtool, with the chart's default values as the release r in ns. A sample is a minute, and each check lists all that fires.
rule_files: [rules.json]
tests:
  - name: what is paused on request, at work or done raises nothing
    interval: 1m
    input_series:
      - &operator-up {series: 'up{job="continuo-operator/ns/r"}', values: 1x90}
      - &reconciling {series: 'reconciliations_success_total{job="continuo-operator/ns/r"}', values: 0+10x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="suspended", condition="Ready", status="False", reason="Suspended"}', values: 1x90}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="suspended"}', values: 1x90}
      - {series: 'continuo_source_lag_seconds{job="continuo-worker/ns/r", kind="CdcSource", name="suspended"}', values: 0+60x90}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="suspended", state="Streaming"}', values: 0x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="loading", condition="Ready", status="False", reason="Snapshotting"}', values: 1x90}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="loading"}', values: 1x90}
      - {series: 'continuo_source_retained_log_bytes{job="continuo-worker/ns/r", kind="CdcSource", name="large-but-falling"}', values: 9000000000-1000x90}
      - {series: 'continuo_source_retained_log_bytes{job="continuo-worker/ns/r", kind="CdcSource", name="rising-but-small"}', values: 0+1000x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="copied", condition="Ready", status="True", reason="Complete"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSink", name="scaled", condition="Ready", status="False", reason="ScaledToZero"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSnapshot", name="running", condition="Ready", status="False", reason="Running"}', values: 1x90}
      - {series: 'up{job="continuo-worker/ns/other", kind="CdcSink", name="of-another-install"}', values: 0x90}
    promql_expr_test:
      - eval_time: 80m
        expr: &firing count by (alertname, name) (ALERTS{alertstate="firing"})

  - name: a stall fires once, through a new pod and moments of flow
    interval: 1m
    input_series:
      - *operator-up
      - *reconciling
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="shop", condition="Ready", status="False", reason="KafkaUnreachable"}', values: 1x20}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="shop"}', values: 1x90}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="shop", state="Stopped", pod="a"}', values: 1 1 0 1 1 stale}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="shop", state="Stopped", pod="b"}', values: _x6 1x14 0x60}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSink", name="dwh", state="Starting", pod="a"}', values: 1x20 0x60}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSink", name="dwh", state="Stopped", pod="b"}', values: 1x20 0x60}
    promql_expr_test:
      - eval_time: 9m
        expr: *firing
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoSourceStalled", name="shop"}', value: 1}
          - {labels: '{alertname="ContinuoSinkStalled", name="dwh"}', value: 1}
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoSourceStalled", name="shop"}', value: 1}
          - {labels: '{alertname="ContinuoSinkStalled", name="dwh"}', value: 1}
      - eval_time: 30m
        expr: *firing

  - name: a gap and an upgrade are no stalls, and a gap outlasts its worker
    interval: 1m
    input_series:
      - *operator-up
      - *reconciling
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="gap", state="Stopped"}', values: 1x30 stale}
      - {series: 'continuo_worker_problem{job="continuo-worker/ns/r", kind="CdcSource", name="gap", type="Gap", reason="SlotInvalidated"}', values: 1x30 stale}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="drained", state="Stopped"}', values: 1x90}
      - {series: 'continuo_worker_problem{job="continuo-worker/ns/r", kind="CdcSource", name="drained", type="Transient", reason="Upgrading"}', values: 1x90}
      - {series: 'continuo_worker_continuous{job="continuo-worker/ns/r", kind="CdcSource", name="gap"}', values: 0x30 stale}
      - {series: 'continuo_source_retention_healthy{job="continuo-worker/ns/r", kind="CdcSource", name="gap", reason="SlotInvalidated"}', values: 0x30 stale}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="gap", condition="Continuous", status="False", reason="SlotInvalidated"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcUpgrade", name="forgotten", condition="Drained", status="True"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcUpgrade", name="done", condition="Drained", status="True"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcUpgrade", name="done", condition="Complete", status="True"}', values: 1x90}
      - {series: 'continuo_source_gap_repaired_timestamp_seconds{job="continuo-worker/ns/r", kind="CdcSource", name="mended"}', values: 0x90}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoGap", name="gap"}', value: 1}
          - {labels: '{alertname="ContinuoGapRepaired", name="mended"}', value: 1}
      - eval_time: 70m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoGap", name="gap"}', value: 1}
          - {labels: '{alertname="ContinuoUpgradeUnfinished", name="forgotten"}', value: 1}

  - name: figures past their limits
    interval: 1m
    input_series:
      - *operator-up
      - *reconciling
      - {series: 'continuo_source_retention_healthy{job="continuo-worker/ns/r", kind="CdcSource", name="full", reason="HeadroomLow"}', values: 0x90}
      - {series: 'continuo_source_retention_healthy{job="continuo-worker/ns/r", kind="CdcSource", name="short", reason="ExpiryShort"}', values: 0x90}
      - {series: 'continuo_source_retained_log_bytes{job="continuo-worker/ns/r", kind="CdcSource", name="growing"}', values: 2000000000+1000x90}
      - {series: 'continuo_source_lag_seconds{job="continuo-worker/ns/r", kind="CdcSource", name="slow"}', values: 301x90}
      - {series: 'continuo_worker_state{job="continuo-worker/ns/r", kind="CdcSource", name="slow", state="Streaming"}', values: 1x90}
      - {series: 'continuo_sink_lag_seconds{job="continuo-worker/ns/r", kind="CdcSink", name="slow", pod="a"}', values: 0x90}
      - {series: 'continuo_sink_dead_letters{job="continuo-worker/ns/r", kind="CdcSink", name="slow", pod="a"}', values: 2x90}
      - {series: 'continuo_sink_lag_seconds{job="continuo-worker/ns/r", kind="CdcSink", name="slow", pod="b"}', values: 301x90}
      - {series: 'continuo_sink_dead_letters{job="continuo-worker/ns/r", kind="CdcSink", name="slow", pod="b"}', values: 2x90}
    promql_expr_test:
      - eval_time: 40m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoRetentionUnhealthy", name="full"}', value: 1}
          - {labels: '{alertname="ContinuoRetentionShort", name="short"}', value: 1}
          - {labels: '{alertname="ContinuoRetainedLogGrowing", name="growing"}', value: 1}
          - {labels: '{alertname="ContinuoSourceLagging", name="slow"}', value: 1}
          - {labels: '{alertname="ContinuoSinkLagging", name="slow"}', value: 1}
          - {labels: '{alertname="ContinuoDeadLetters", name="slow"}', value: 1}

  - name: workers that are down, absent or restarting
    interval: 1m
    input_series:
      - *operator-up
      - *reconciling
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="silent"}', values: 0x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="podless", condition="Ready", status="False", reason="PodRejected"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="deleted", condition="Ready", status="False", reason="PodRejected"}', values: 1x12 stale}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSink", name="half", pod="a"}', values: 0x90}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSink", name="half", pod="b"}', values: 1x90}
      - {series: 'process_start_time_seconds{job="continuo-worker/ns/r", kind="CdcSink", name="crashing"}', values: 1x4 2x4 3x4 4x60}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoWorkerDown", name="silent"}', value: 1}
          - {labels: '{alertname="ContinuoWorkerDown", name="podless"}', value: 1}
          - {labels: '{alertname="ContinuoWorkerRestarting", name="crashing"}', value: 1}

  - name: two operators give one alert, which outlasts the first of them
    interval: 1m
    input_series:
      - *operator-up
      - *reconciling
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="KafkaUserAcl", name="app", condition="Ready", status="False", reason="KafkaRefused", pod="a"}', values: 1x10 stale}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="KafkaUserAcl", name="app", condition="Ready", status="False", reason="KafkaRefused", pod="b"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcVerification", name="audit", condition="Ready", status="True", reason="DifferencesFound", pod="a"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcVerification", name="audit", condition="Ready", status="True", reason="DifferencesFound", pod="b"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSnapshot", name="failed", condition="Stalled", status="True", reason="NotCaptured"}', values: 1x90}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="edited", condition="Ready", status="False", reason="InvalidSpec"}', values: 1x90}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="edited"}', values: 1x90}
    promql_expr_test:
      - eval_time: 15m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoResourceNotReady", name="app"}', value: 1}
          - {labels: '{alertname="ContinuoResourceNotReady", name="failed"}', value: 1}
          - {labels: '{alertname="ContinuoResourceNotReady", name="edited"}', value: 1}
          - {labels: '{alertname="ContinuoDifferencesFound", name="audit"}', value: 1}

  - name: an operator that fails, then has no leader, then is down, then is gone
    interval: 1m
    input_series:
      - {series: 'up{job="continuo-operator/ns/r", pod="a"}', values: 0x60 stale}
      - {series: 'up{job="continuo-operator/ns/r", pod="b"}', values: 1x40 0x19 stale}
      - {series: 'reconciliations_success_total{job="continuo-operator/ns/r"}', values: 0+10x20 200x19 stale}
      - {series: 'reconciliations_failure_total{job="continuo-operator/ns/r", controller_name="sinkreconciler"}', values: 0+1x20 20x19 stale}
      - {series: 'continuo_resource_condition{job="continuo-operator/ns/r", kind="CdcSource", name="shop", condition="Ready", status="True", reason="Streaming"}', values: 1x40 stale}
      - {series: 'up{job="continuo-worker/ns/r", kind="CdcSource", name="shop"}', values: 1x90}
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoReconcilesFailing", name="r"}', value: 1}
      - eval_time: 40m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoOperatorNotReconciling", name="r"}', value: 1}
      - eval_time: 55m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoOperatorDown", name="r"}', value: 1}
      - eval_time: 80m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ContinuoOperatorDown", name="r"}', value: 1}

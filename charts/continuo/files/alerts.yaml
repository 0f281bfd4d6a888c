# templates/monitoring/alerts.yaml makes a rule of each entry, and fills in $workers, $operator, $window and the thresholds.
# docs/monitoring.md has a runbook for each.
#
# No alert keeps a pod's or a reason's label. So replicas give one alert, and neither a new pod, a new leader nor another
# reason starts its wait again.

Gap:
  summary: may have lost changes
  description: There is a gap, and the data downstream may differ from the database until it is repaired.
  # The operator remembers a gap while the worker is away, and the worker sees one while the operator is.
  expr: |
    group by (namespace, kind, name) (
      continuo_worker_continuous{$workers} == 0
      or continuo_resource_condition{$operator, condition="Continuous", status="False"}
    )

GapRepaired:
  summary: had a gap, which is repaired
  description: The topics hold the current rows again. The changes in between are gone.
  expr: |
    time() - max by (namespace, kind, name) (
      max_over_time(continuo_source_gap_repaired_timestamp_seconds{$workers}[$window])
    ) < $withinSeconds

SourceStalled:
  summary: sends no changes
  description: Nothing is lost while the database keeps its log, but every sink falls behind.
  expr: |
    group by (namespace, kind, name) (
      max_over_time(continuo_worker_state{$workers, kind="CdcSource", state=~"Starting|Stopped"}[$window]) == 1
    )
    unless on (namespace, kind, name) max_over_time(continuo_worker_problem{$workers, type="Gap"}[$window])
    unless on (namespace, kind, name) max_over_time(continuo_worker_problem{$workers, reason="Upgrading"}[$window])

SinkStalled:
  summary: applies no changes
  description: At least one replica is held up. The changes wait in Kafka.
  expr: |
    group by (namespace, kind, name) (
      max_over_time(continuo_worker_state{$workers, kind="CdcSink", state=~"Starting|Stopped"}[$window]) == 1
    )
    unless on (namespace, kind, name) max_over_time(continuo_worker_problem{$workers, type="Gap"}[$window])

RetentionUnhealthy:
  summary: is near the limit of its database's log
  description: The database's disk may fill, or the log that the source still needs may be discarded, which is a gap.
  # The reasons that are left out have the alerts Gap and RetentionShort.
  expr: |
    group by (namespace, kind, name) (
      min_over_time(
        continuo_source_retention_healthy{$workers, reason!~"SlotInvalidated|ExpiryShort|OplogShort"}[$window]
      ) == 0
    )

RetentionShort:
  summary: reads a database that keeps little log
  description: A short outage would be enough for a gap.
  expr: |
    group by (namespace, kind, name) (
      min_over_time(continuo_source_retention_healthy{$workers, reason=~"ExpiryShort|OplogShort"}[$window]) == 0
    )

RetainedLogGrowing:
  summary: holds back more and more WAL
  description: Its slot retains {{ $value | humanize1024 }}B on the database's disk.
  expr: |
    max by (namespace, kind, name) (
      continuo_source_retained_log_bytes{$workers} > $aboveBytes
      and delta(continuo_source_retained_log_bytes{$workers}[$window]) > 0
    )

SourceLagging:
  summary: is behind its database
  description: The lag is {{ $value | humanizeDuration }}.
  expr: |
    max by (namespace, kind, name) (continuo_source_lag_seconds{$workers}) > $aboveSeconds
    and on (namespace, kind, name) continuo_worker_state{$workers, state="Streaming"} == 1

SinkLagging:
  summary: is behind its topics
  description: The oldest change that it has not applied is {{ $value | humanizeDuration }} old.
  expr: |
    max by (namespace, kind, name) (continuo_sink_lag_seconds{$workers}) > $aboveSeconds

DeadLetters:
  summary: has dead letters
  description: The destination lacks {{ $value }} changes until they are replayed.
  expr: |
    sum by (namespace, kind, name) (continuo_sink_dead_letters{$workers}) > 0

DifferencesFound:
  summary: found rows that differ
  description: Its status has the counts and sample keys.
  expr: |
    group by (namespace, kind, name) (
      continuo_resource_condition{$operator, kind="CdcVerification", condition="Ready", reason="DifferencesFound"}
    )

UpgradeUnfinished:
  summary: keeps its source drained
  description: No changes flow, and a fence may be rejecting the application's writes.
  expr: |
    group by (namespace, kind, name) (continuo_resource_condition{$operator, condition="Drained", status="True"})
    unless on (namespace, kind, name) continuo_resource_condition{$operator, condition="Complete", status="True"}

WorkerDown:
  summary: has no worker that answers
  description: No changes flow, and nothing watches the log that a source retains.
  # A pod that does not exist is no target, so the operator says which there should be.
  expr: |
    group by (namespace, kind, name) (
      up{$workers}
      or continuo_resource_condition{$operator, kind=~"CdcSource|CdcSink", condition="Ready", reason!~"Complete|ScaledToZero"}
    )
    unless on (namespace, kind, name) up{$workers} == 1

WorkerRestarting:
  summary: has a worker that keeps restarting
  description: It has restarted {{ $value }} times in 30 minutes.
  expr: |
    max by (namespace, kind, name) (changes(process_start_time_seconds{$workers}[30m])) >= 3

ResourceNotReady:
  summary: is not ready
  description: Its spec is not in effect, or its work has failed.
  # A source or sink only where its workers show no trouble, which has an alert of its own.
  expr: |
    group by (namespace, kind, name) (
      (
        continuo_resource_condition{$operator, kind=~"CdcSource|CdcSink", condition="Ready", status!="True",
          reason!~"Snapshotting|Repairing|Suspended|ScaledToZero|LimitReached"}
        and on (namespace, kind, name) up{$workers} == 1
        unless on (namespace, kind, name) max_over_time(continuo_worker_state{$workers, state=~"Starting|Stopped"}[$window]) == 1
      )
      or continuo_resource_condition{$operator, kind="KafkaUserAcl", condition="Ready", status!="True"}
      or continuo_resource_condition{$operator, kind=~"CdcUpgrade|CdcSnapshot|CdcVerification", condition="Stalled", status="True"}
    )

OperatorDown:
  ofOperator: true
  summary: has no replica that answers
  description: Pipelines run on, but no spec, deletion or one-off takes effect, and statuses are old.
  expr: |
    absent(up{$operator} == 1)

OperatorNotReconciling:
  ofOperator: true
  summary: reconciles nothing
  description: It runs, but has no leader that works. Pipelines run on, and their statuses are old.
  # Each source and sink is reconciled several times a minute, even when idle.
  expr: |
    group(continuo_resource_condition{$operator, kind=~"CdcSource|CdcSink"})
    unless sum(rate(reconciliations_success_total{$operator}[$window])) > 0

ReconcilesFailing:
  ofOperator: true
  summary: keeps failing in {{ $labels.controller_name }}
  description: Its log names the resource and the error.
  expr: |
    sum by (controller_name) (rate(reconciliations_failure_total{$operator}[$window])) > 0

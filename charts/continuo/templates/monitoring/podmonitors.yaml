{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.podMonitors.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "continuo.monitoringMetadata" (list . "operator" $monitoring.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "continuo.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      interval: {{ $monitoring.podMonitors.interval }}
      # The label namespace of a condition is its resource's, not the operator's.
      honorLabels: true
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ include "continuo.job" (list . "operator") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "continuo.monitoringMetadata" (list . "workers" $monitoring.labels) | nindent 2 }}
spec:
  namespaceSelector:
    {{- with .Values.namespaces }}
    matchNames: {{ toJson . }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels:
      app.kubernetes.io/managed-by: continuo
  podMetricsEndpoints:
    - port: status
      interval: {{ $monitoring.podMonitors.interval }}
      # From the pod's labels, so that "up" names the resource too.
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ include "continuo.job" (list . "worker") }}
        {{- range $role, $kind := dict "source" "CdcSource" "sink" "CdcSink" }}
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_continuo_dev_{{ $role }}]
          regex: (.+)
          targetLabel: kind
          replacement: {{ $kind }}
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_continuo_dev_{{ $role }}]
          regex: (.+)
          targetLabel: name
        {{- end }}
{{- end }}

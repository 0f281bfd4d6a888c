{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "continuo.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "continuo.selector" . | nindent 6 }}
{{- end }}

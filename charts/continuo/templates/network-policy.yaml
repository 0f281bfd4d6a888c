{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "continuo.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "continuo.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.operatorEgress }}, Egress{{ end }}]
  {{- /* A rule with an empty "from" would let everyone in. */}}
  {{- with $policy.metricsFrom }}
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  {{- with $policy.operatorEgress }}
  egress:
    - ports: [{port: 8080, protocol: TCP}]
      to:
        - namespaceSelector: {}
          podSelector:
            matchLabels:
              app.kubernetes.io/managed-by: continuo
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

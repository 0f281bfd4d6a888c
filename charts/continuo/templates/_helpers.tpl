{{- define "continuo.name" -}}
{{ .Release.Name }}-operator
{{- end }}

{{- define "continuo.selector" -}}
app.kubernetes.io/name: continuo-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "continuo.labels" -}}
{{ include "continuo.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "continuo.kinds" -}}
cdcsources, cdcsinks, kafkauseracls, cdcupgrades, cdcsnapshots, cdcverifications
{{- end }}

{{/* Takes the chart, and the values of one image. */}}
{{- define "continuo.image" -}}
{{ .image.repository }}:{{ .image.tag | default .chart.AppVersion }}{{ with .image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The spec of each worker's NetworkPolicy. The operator adds the pod selector. */}}
{{- define "continuo.workerNetworkPolicy" -}}
{{- $policy := .Values.networkPolicy -}}
policyTypes: [Ingress{{ if $policy.workerEgress }}, Egress{{ end }}]
ingress:
  - ports: [{port: 8080, protocol: TCP}]
    from:
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
        podSelector:
          matchLabels:
            {{- include "continuo.selector" . | nindent 12 }}
      {{- range $policy.metricsFrom }}
      - {{ toJson . }}
      {{- end }}
{{- with $policy.workerEgress }}
egress: {{ toJson . }}
{{- end }}
{{- end }}

{{/* The operator's Settings record. Values that contradict each other are refused here. */}}
{{- define "continuo.settings" -}}
{{- $kafka := .Values.kafka -}}
port: 8080
namespaces: {{ toJson (.Values.namespaces | default list | uniq | sortAlpha) }}
lease:
  namespace: {{ .Release.Namespace | quote }}
  name: {{ include "continuo.name" . }}
  seconds: {{ int .Values.leaseSeconds }}
{{- if .Values.networkPolicy.enabled }}
workerNetworkPolicy:
  {{- include "continuo.workerNetworkPolicy" . | nindent 2 }}
{{- end }}
cleanupTimeoutSeconds: {{ int .Values.cleanupTimeoutSeconds }}
logs: {{ toJson .Values.logs }}
manageUsers: {{ $kafka.manageUsers }}
manageAcls: {{ $kafka.manageAcls }}
tenants: {{ toJson (.Values.tenants | default dict) }}
ownSecrets:
  {{- range list $kafka.auth.credentialsSecret $kafka.tls.clientSecret }}
  - {{ printf "%s/%s" $.Release.Namespace (. | default "") | quote }}
  {{- end }}
workerImage:
  name: {{ include "continuo.image" (dict "chart" .Chart "image" .Values.workerImage) | quote }}
  pullPolicy: {{ .Values.workerImage.pullPolicy }}
  pullSecrets: {{ toJson (.Values.imagePullSecrets | default list) }}
kafka:
  bootstrapServers: {{ required "Set kafka.bootstrapServers to your Kafka's host:port" $kafka.bootstrapServers | quote }}
  {{- if $kafka.tls.enabled }}
  tls:
    caFile: {{ if $kafka.tls.caSecret }}/etc/continuo/kafka-ca/ca.crt{{ else }}null{{ end }}
    {{- if $kafka.tls.clientSecret }}
    client:
      certificateFile: /etc/continuo/kafka-client/tls.crt
      keyFile: /etc/continuo/kafka-client/tls.key
      keyPasswordFile: {{ if $kafka.tls.clientKeyEncrypted }}/etc/continuo/kafka-client/key.password{{ else }}null{{ end }}
    {{- end }}
  {{- else if or $kafka.tls.caSecret $kafka.tls.clientSecret }}
  {{- fail "kafka.tls names a Secret, but kafka.tls.enabled is not true" }}
  {{- end }}
  {{- if ne $kafka.auth.type "None" }}
  {{- $_ := required (printf "kafka.auth.type %s needs kafka.auth.credentialsSecret" $kafka.auth.type) $kafka.auth.credentialsSecret }}
  sasl:
    mechanism: {{ get (dict "ScramSha512" "SCRAM-SHA-512" "ScramSha256" "SCRAM-SHA-256" "Plain" "PLAIN") $kafka.auth.type }}
    credentials:
      usernameFile: /etc/continuo/kafka/username
      passwordFile: /etc/continuo/kafka/password
  {{- else if $kafka.auth.credentialsSecret }}
  {{- fail "kafka.auth.credentialsSecret is set, but kafka.auth.type is None" }}
  {{- end }}
{{- end }}

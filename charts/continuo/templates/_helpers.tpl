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

{{/* The operator's Settings record. Values that contradict each other are refused here. */}}
{{- define "continuo.settings" -}}
{{- $kafka := .Values.kafka -}}
port: 8080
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
  name: {{ printf "%s:%s" .Values.workerImage.repository (.Values.workerImage.tag | default .Chart.AppVersion) | quote }}
  pullPolicy: {{ .Values.workerImage.pullPolicy }}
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

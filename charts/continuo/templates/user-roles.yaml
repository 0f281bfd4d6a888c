{{- if .Values.aggregateRoles }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-view
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [continuo.dev]
    resources: [{{ include "continuo.kinds" . }}, cdcsinks/scale]
    verbs: [get, list, watch]
---
# Not the status, by which the operator could be misled.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-edit
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [continuo.dev]
    resources: [{{ include "continuo.kinds" . }}, cdcsinks/scale]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
{{- end }}

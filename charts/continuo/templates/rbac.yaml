{{- /* A role and its binding to the operator. Without a namespace, they are the cluster's. */}}
{{- define "continuo.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- range $object := list $kind (print $kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $object }}
metadata:
  name: {{ include "continuo.name" $.root }}{{ $.suffix }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "continuo.labels" $.root | nindent 4 }}
{{- if eq $object $kind }}
rules:
  {{- include $.rules $.root | nindent 2 }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "continuo.name" $.root }}{{ $.suffix }}
subjects:
  - kind: ServiceAccount
    name: {{ include "continuo.name" $.root }}
    namespace: {{ $.root.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- /*
These hold in every namespace, listed or not. A namespace's deletion removes its role bindings at once, and would never
end if the operator could then not release its finalizers.
*/}}
{{- define "continuo.resourceRules" -}}
# patch is for the finalizer.
- apiGroups: [continuo.dev]
  resources: [{{ include "continuo.kinds" . }}]
  verbs: [get, list, watch, patch]
- apiGroups: [continuo.dev]
  resources: [{{ include "continuo.kinds" . | replace "," "/status," }}/status]
  verbs: [patch]
# To tell that a deletion is part of its namespace's, and this cluster from another.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "continuo.workerRules" -}}
# It may delete nothing: what it makes goes with its owner.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, patch]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, patch]
# A new annotation on a worker's pod makes the kubelet refresh its config file at once.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch, patch]
# Secrets are read by name. It writes only its own: for Kafka users, and for a clean-up.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, create, patch]
{{- if .Values.networkPolicy.enabled }}
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, create, patch]
{{- end }}
{{- end }}

{{- define "continuo.leaseRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "continuo.name" . }}]
  verbs: [get, update, patch]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "continuo.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
{{- include "continuo.grant" (dict "root" . "rules" "continuo.resourceRules" "suffix" "" "namespace" "") }}
{{- include "continuo.grant" (dict "root" . "rules" "continuo.leaseRules" "suffix" "-lease" "namespace" .Release.Namespace) }}
{{- range .Values.namespaces | default (list "") | uniq | sortAlpha }}
{{- include "continuo.grant" (dict "root" $ "rules" "continuo.workerRules" "suffix" "-workers" "namespace" .) }}
{{- end }}

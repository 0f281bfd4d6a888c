{{/* The label job, by which the alerts of two installs keep apart. Takes (list $ "operator") or (list $ "worker"). */}}
{{- define "continuo.job" -}}
{{- $release := (first .).Release -}}
continuo-{{ last . }}/{{ $release.Namespace }}/{{ $release.Name }}
{{- end }}

{{/* Takes (list $ NAME FURTHER_LABELS). */}}
{{- define "continuo.monitoringMetadata" -}}
{{- $root := first . -}}
name: {{ printf "%s-%s" $root.Release.Name (index . 1) | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- merge (dict) (last . | default dict) (include "continuo.labels" $root | fromYaml) | toYaml | nindent 2 }}
{{- end }}

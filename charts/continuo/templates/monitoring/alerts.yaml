{{- $values := .Values.monitoring.alerts }}
{{- if $values.enabled }}
{{- $alerts := .Files.Get "files/alerts.yaml" | fromYaml }}
{{- $workers := printf "job=%q" (include "continuo.job" (list . "worker")) }}
{{- $operator := printf "job=%q" (include "continuo.job" (list . "operator")) }}
{{- /* Templates for Prometheus, not for Helm. */}}
{{- $resource := "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }}" }}
{{- $problems := `{{ range printf "group by (reason) (continuo_worker_problem{namespace=%q,kind=%q,name=%q})" $labels.namespace $labels.kind $labels.name | query }}The worker reports {{ .Labels.reason }}. {{ end }}` }}
{{- $command := "See: kubectl describe {{ $labels.kind }} {{ $labels.name }} -n {{ $labels.namespace }}" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "continuo.monitoringMetadata" (list . "alerts" .Values.monitoring.labels) | nindent 2 }}
spec:
  groups:
    - name: continuo
      rules:
        {{- range $name, $rule := $values.rules }}
        {{- $alert := get $alerts $name }}
        {{- if not $alert }}
        {{- fail (printf "monitoring.alerts.rules has %s, which is none of %s" $name (keys $alerts | sortAlpha | join ", ")) }}
        {{- end }}
        {{- $expr := $alert.expr | replace "$workers" $workers | replace "$operator" $operator | replace "$window" $values.window }}
        {{- range $threshold, $number := omit $rule "enabled" "severity" "for" }}
        {{- if not (contains (print "$" $threshold) $expr) }}
        {{- fail (printf "monitoring.alerts.rules.%s takes no %s" $name $threshold) }}
        {{- end }}
        {{- $expr = replace (print "$" $threshold) (int64 $number | toString) $expr }}
        {{- end }}
        {{- if or (contains "$" $expr) (not $rule.for) (not $rule.severity) }}
        {{- fail (printf "monitoring.alerts.rules.%s has a null. To turn it off, set its enabled to false" $name) }}
        {{- end }}
        {{- if dig "enabled" true $rule }}
        - alert: Continuo{{ $name }}
          expr: |
            {{- trim $expr | nindent 12 }}
          for: {{ $rule.for }}
          labels:
            {{- $own := ternary (dict "namespace" $.Release.Namespace "name" $.Release.Name) (dict) (hasKey $alert "ofOperator") }}
            {{- merge (dict "severity" $rule.severity) $own ($values.labels | default dict) | toYaml | nindent 12 }}
          annotations:
            {{- if $alert.ofOperator }}
            summary: {{ print "Continuo's operator " $alert.summary | quote }}
            description: {{ quote $alert.description }}
            {{- else }}
            summary: {{ print $resource " " $alert.summary | quote }}
            description: {{ print $alert.description " " $problems $command | quote }}
            {{- end }}
            runbook_url: {{ printf "%s#continuo%s" $values.runbookUrl (lower $name) | quote }}
        {{- end }}
        {{- end }}
{{- end }}

{{- with .Values.monitoring.alerts }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "wilco.metadata" (list $ "alerts" "monitoring") }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $own := printf "{fleet=%q, job=" (include "wilco.fleet" $) }}
  {{- $.Files.Get "alerts.yaml" | replace "{job=" $own | nindent 2 }}
{{- end }}
{{- end }}

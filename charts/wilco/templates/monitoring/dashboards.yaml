{{- with .Values.monitoring.dashboards }}
{{- if .enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "wilco.metadata" (list $ "dashboards" "monitoring") }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
data:
  {{- ($.Files.Glob "dashboards/*.json").AsConfig | nindent 2 }}
{{- end }}
{{- end }}

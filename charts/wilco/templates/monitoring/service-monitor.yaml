{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "wilco.metadata" (list $ "services" "monitoring") }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  jobLabel: wilco/job
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ quote $.Release.Name }}
    matchExpressions: [{key: wilco/job, operator: Exists}]
  endpoints:
    - port: metrics
      interval: {{ .interval }}
      relabelings:
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
        - {action: replace, targetLabel: fleet, replacement: {{ include "wilco.fleet" $ }}}
{{- end }}
{{- end }}

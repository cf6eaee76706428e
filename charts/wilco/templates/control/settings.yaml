{{- $settings := deepCopy .Values.control.settings }}
{{- with .Values.relay.service.entryAddress }}
{{- $entry := printf "%s:%s" . (include "wilco.relay.entryPort" $) }}
{{- $_ := set $settings "entry_address" (append ($settings.entry_address | default list) $entry) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
{{ include "wilco.metadata" (list . "control" "control") }}
data:
  control.yaml: |
    advertise: {{ include "wilco.controlHost" . }}:7300
    tls_cert: /run/tls/tls.crt
    tls_key: /run/tls/tls.key
    tls_ca: /run/tls/ca.crt
    {{- with $settings }}
    {{- toYaml . | nindent 4 }}
    {{- end }}

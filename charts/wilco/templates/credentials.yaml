apiVersion: v1
kind: ConfigMap
{{ include "wilco.metadata" (list . "credentials" "control") }}
data:
  credentials.yaml: |
    address: {{ include "wilco.controlHost" . }}:7300
    key_file: key
    ca_file: ca.crt

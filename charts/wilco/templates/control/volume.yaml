{{- $persistence := .Values.control.persistence }}
{{- if not (or (include "wilco.usesPostgres" .) $persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "wilco.metadata" (list . "control" "control") }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $persistence.size }}
{{- end }}

{{- $persistence := .Values.control.persistence }}
{{- $isInUse := or (not (include "wilco.usesPostgres" .)) (include "wilco.control.claimToMove" .) }}
{{- if and $isInUse (not $persistence.existingClaim) }}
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

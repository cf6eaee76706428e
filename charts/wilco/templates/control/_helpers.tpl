{{- define "wilco.control.deployed" -}}
{{ lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-control" (include "wilco.name" .)) | toJson }}
{{- end -}}

{{/*
The claim with the SQLite file, while a release moves to PostgreSQL: from the upgrade that names the database until
control has been ready on it. An upgrade that is tried again therefore still copies.
*/}}
{{- define "wilco.control.claimToMove" -}}
{{- $deployed := include "wilco.control.deployed" . | fromJson -}}
{{- $isCurrent := eq (dig "status" "observedGeneration" 0 $deployed | int) (dig "metadata" "generation" 0 $deployed | int) -}}
{{- $isReady := and $isCurrent (dig "status" "readyReplicas" 0 $deployed) -}}
{{- $hasMoved := and $isReady (contains "WILCO_DATABASE" (dig "spec" dict $deployed | toJson)) -}}
{{- if and (include "wilco.usesPostgres" .) (not $hasMoved) -}}
{{- range dig "spec" "template" "spec" "volumes" list $deployed -}}
{{- if has .name (list "state" "sqlite") }}{{ dig "persistentVolumeClaim" "claimName" "" . }}{{ end -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* The variables and mounts that lead to the database, with the operator's own. */}}
{{- define "wilco.control.databaseVariables" -}}
{{- $database := .Values.control.database -}}
{{- if include "wilco.usesPostgres" . }}
- name: WILCO_DATABASE
  valueFrom:
    secretKeyRef:
      name: {{ $database.existingSecret | default (printf "%s-database" (include "wilco.name" .)) }}
      key: {{ ternary "url" $database.existingSecretKey (empty $database.existingSecret) }}
{{- end }}
{{- if $database.caSecret }}
- {name: PGSSLROOTCERT, value: /run/database-ca/ca.crt}
- {name: PGSSLMODE, value: verify-full}
{{- end }}
{{- include "wilco.items" .Values.control.extraEnv }}
{{- end -}}

{{- define "wilco.control.databaseMounts" -}}
- {name: tmp, mountPath: /tmp}
{{- if .Values.control.database.caSecret }}
- {name: database-ca, mountPath: /run/database-ca, readOnly: true}
{{- end }}
{{- include "wilco.items" .Values.control.extraVolumeMounts }}
{{- end -}}

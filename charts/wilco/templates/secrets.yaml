{{- /* Both outlive the release, as the database does: game servers hold what is in them. */ -}}
{{- if not .Values.keys.existingSecret }}
{{- $kept := dig "data" dict (lookup "v1" "Secret" .Release.Namespace (include "wilco.keysSecret" .)) }}
apiVersion: v1
kind: Secret
{{ include "wilco.metadata" (list . "keys" "control") }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- range list "admin" "game" "relay" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 43 | b64enc) | quote }}
  {{- end }}
{{- end }}

{{- if not .Values.tls.existingSecret }}
{{- $found := lookup "v1" "Secret" .Release.Namespace (include "wilco.tlsSecret" .) }}
{{- $data := dig "data" dict $found }}
{{- $service := printf "%s-control" (include "wilco.name" .) }}
{{- $host := include "wilco.controlHost" . }}
{{- $names := list $host (printf "%s.%s" $host .Values.clusterDomain) (trimSuffix ".svc" $host) $service "localhost" }}
{{- $addresses := list "127.0.0.1" "::1" }}
{{- range .Values.tls.extraNames }}
{{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
{{- end }}
{{- $covers := concat $names $addresses | join "," }}
{{- /* Other names get a new certificate from the same CA, which control takes up with no restart. */}}
{{- if ne $covers (dig "metadata" "annotations" "wilco/names" "" $found) }}
{{- $ca := "" }}
{{- if $data }}
{{- $ca = buildCustomCert (get $data "ca.crt") (get $data "ca.key") }}
{{- else }}
{{- $ca = genCA (printf "%s CA" $service) 3650 }}
{{- end }}
{{- $leaf := genSignedCert $service $addresses $names 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "ca.key" (b64enc $ca.Key) "tls.crt" (b64enc $leaf.Cert) "tls.key" (b64enc $leaf.Key) }}
{{- end }}
---
apiVersion: v1
kind: Secret
{{ include "wilco.metadata" (list . "tls" "control") }}
  annotations:
    helm.sh/resource-policy: keep
    wilco/names: {{ quote $covers }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- end }}

{{- with .Values.control.database.url }}
---
apiVersion: v1
kind: Secret
{{ include "wilco.metadata" (list $ "database" "control") }}
data:
  url: {{ b64enc . | quote }}
{{- end }}

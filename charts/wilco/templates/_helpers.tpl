{{- define "wilco.name" -}}
{{- $usual := ternary .Release.Name (printf "%s-wilco" .Release.Name) (contains "wilco" .Release.Name) -}}
{{- .Values.fullnameOverride | default $usual | replace "." "-" | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{/* These take (list $ COMPONENT). */}}
{{- define "wilco.selector" -}}
app.kubernetes.io/name: wilco
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "wilco.labels" -}}
{{- $ := first . -}}
{{ include "wilco.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ $.Chart.Name }}-{{ $.Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* Takes (list $ SUFFIX COMPONENT). It ends inside the labels, so that more may follow. */}}
{{- define "wilco.metadata" -}}
{{- $ := first . -}}
metadata:
  name: {{ include "wilco.name" $ }}-{{ index . 1 }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "wilco.labels" (list $ (last .)) | nindent 4 }}
{{- end -}}

{{/* What all containers have. Takes (list $ IMAGE). */}}
{{- define "wilco.container" -}}
{{- $ := first . -}}
{{- $image := $.Values.image -}}
image: "{{ with $image.registry }}{{ trimSuffix "/" . }}/{{ end }}wilco-{{ last . }}:{{ $image.tag | default $.Chart.AppVersion }}"
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end -}}

{{/* What all pods have. A Service's variables could pass for settings, which also begin with WILCO_. */}}
{{- define "wilco.pod" -}}
enableServiceLinks: false
automountServiceAccountToken: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end -}}

{{/* Takes (list $ COMPONENT). */}}
{{- define "wilco.scheduling" -}}
{{- $values := get (first .).Values (last .) -}}
{{- range $key := list "nodeSelector" "tolerations" "topologySpreadConstraints" "priorityClassName" "affinity" }}
{{- with get $values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- if not $values.affinity }}
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels:
              {{- include "wilco.selector" . | nindent 14 }}
{{- end }}
{{- end -}}

{{/* Takes a map of variables to the pod's fields. */}}
{{- define "wilco.fieldVariables" -}}
{{- range $name, $field := . }}
- name: {{ $name }}
  valueFrom: {fieldRef: {fieldPath: {{ $field }}}}
{{- end }}
{{- end -}}

{{/* Continues a list with the items of another, which may be missing. */}}
{{- define "wilco.items" -}}
{{- range . }}
- {{ toJson . }}
{{- end }}
{{- end -}}

{{/* What docker/bin/wilco-kubernetes needs at /run/kubernetes. */}}
{{- define "wilco.kubernetesVolume" -}}
- name: kubernetes
  projected:
    sources:
      - serviceAccountToken: {path: token, expirationSeconds: 600}
      - configMap: {name: kube-root-ca.crt}
{{- end -}}

{{- define "wilco.keysSecret" -}}
{{ .Values.keys.existingSecret | default (printf "%s-keys" (include "wilco.name" .)) }}
{{- end -}}

{{- define "wilco.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (printf "%s-tls" (include "wilco.name" .)) }}
{{- end -}}

{{- define "wilco.controlHost" -}}
{{ include "wilco.name" . }}-control.{{ .Release.Namespace }}.svc
{{- end -}}

{{/* A volume with credentials.yaml, the CA and one role's key. Takes (list $ ROLE). */}}
{{- define "wilco.credentialsVolume" -}}
{{- $ := first . -}}
- name: credentials
  projected:
    defaultMode: 288  # 0440
    sources:
      - configMap:
          name: {{ include "wilco.name" $ }}-credentials
      - secret:
          name: {{ include "wilco.keysSecret" $ }}
          items: [{key: {{ last . }}, path: key}]
      - secret:
          name: {{ include "wilco.tlsSecret" $ }}
          items: [{key: ca.crt, path: ca.crt}]
{{- end -}}

{{- define "wilco.usesPostgres" -}}
{{ if or .Values.control.database.url .Values.control.database.existingSecret }}true{{ end }}
{{- end -}}

{{/* The label that tells this release's metrics from another's. */}}
{{- define "wilco.fleet" -}}
{{ .Release.Namespace }}/{{ include "wilco.name" . }}
{{- end -}}

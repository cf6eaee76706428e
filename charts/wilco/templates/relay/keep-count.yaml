{{- /* See wilco.relay.replicas. Its role is a hook too, since the upgrade that needs it may be the first to have it. */}}
{{- define "wilco.relay.hookMetadata" -}}
{{ include "wilco.metadata" (list (first .) "keep-relay-count" "hook") }}
  annotations:
    helm.sh/hook: pre-upgrade,pre-rollback
    helm.sh/hook-weight: {{ last . | quote }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- if .Values.relay.autoscaling.enabled }}
{{- $name := printf "%s-keep-relay-count" (include "wilco.name" .) }}
{{- $relays := printf "%s-relay" (include "wilco.name" .) }}
apiVersion: v1
kind: ServiceAccount
{{ include "wilco.relay.hookMetadata" (list . 0) }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "wilco.relay.hookMetadata" (list . 0) }}
rules:
  - apiGroups: [apps]
    resources: [statefulsets/scale]
    resourceNames: [{{ $relays }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "wilco.relay.hookMetadata" (list . 1) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: v1
kind: Pod
{{ include "wilco.relay.hookMetadata" (list . 2) }}
    sidecar.istio.io/inject: "false"  # A sidecar would keep the pod from ending.
spec:
  {{- include "wilco.pod" . | nindent 2 }}
  serviceAccountName: {{ $name }}
  restartPolicy: Never
  {{- with .Values.relay.tolerations }}
  tolerations: {{ toJson . }}
  {{- end }}
  containers:
    - name: keep-relay-count
      {{- include "wilco.container" (list . "tools") | nindent 6 }}
      securityContext: {{ toJson .Values.securityContext }}
      resources:
        requests: {cpu: 10m, memory: 16Mi}
        limits: {memory: 64Mi}
      command: [wilco-keep-relay-count, {{ quote .Release.Namespace }}, {{ $relays }}]
      volumeMounts:
        - {name: kubernetes, mountPath: /run/kubernetes, readOnly: true}
  volumes:
    {{- include "wilco.kubernetesVolume" . | nindent 4 }}
{{- end }}

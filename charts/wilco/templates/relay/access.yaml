{{- $name := printf "%s-relay" (include "wilco.name" .) }}
{{- $from := include "wilco.relay.addressFrom" . }}
apiVersion: v1
kind: ServiceAccount
{{ include "wilco.metadata" (list . "relay" "relay") }}
automountServiceAccountToken: false

{{- /* To read its own address, from its node or its Service. */}}
{{- if ne $from "given_host" }}
{{- $ofNode := eq $from "node_hosts" }}
{{- $kind := ternary "ClusterRole" "Role" $ofNode }}
{{- $metadata := include "wilco.metadata" (list . "relay" "relay") | fromYaml }}
{{- if $ofNode }}
{{- $_ := set (unset $metadata.metadata "namespace") "name" (printf "%s:%s" .Release.Namespace $name) }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ toYaml $metadata }}
rules:
  - apiGroups: [""]
    resources: [{{ ternary "nodes" "services" $ofNode }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ toYaml $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $metadata.metadata.name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}

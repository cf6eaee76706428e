{{- $relay := .Values.relay }}
{{- if eq $relay.mode "service" }}
{{- $count := include "wilco.relay.serviceCount" . }}
apiVersion: v1
kind: ConfigMap
{{ include "wilco.metadata" (list . "relay" "relay") }}
data:
  serviceCount: {{ quote $count }}

{{- range $ordinal := until (int $count) }}
{{- $port := add (include "wilco.relay.firstPort" $) (mul $ordinal $relay.portsPerRelay) }}
---
apiVersion: v1
kind: Service
{{ include "wilco.metadata" (list $ (printf "relay-%d" $ordinal) "relay") }}
  {{- with $relay.service.annotations }}
  annotations: {{ toJson . | replace "{ordinal}" (toString $ordinal) }}
  {{- end }}
spec:
  # A relay is not ready while it drains, but its players must still reach it.
  publishNotReadyAddresses: true
  externalTrafficPolicy: Local
  selector:
    statefulset.kubernetes.io/pod-name: {{ include "wilco.name" $ }}-relay-{{ $ordinal }}
  {{- include "wilco.relay.serviceSpec" (list $ $port 7400 $relay.workers) | nindent 2 }}
{{- end }}

{{- if $relay.service.entryAddress }}
---
{{- /* It leads to the relays' entry ports, which only redirect: no call is ever carried through it. */}}
apiVersion: v1
kind: Service
{{ include "wilco.metadata" (list . "entry" "relay") }}
  {{- with $relay.service.entryAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  selector:
    {{- include "wilco.selector" (list . "relay") | nindent 4 }}
  {{- include "wilco.relay.serviceSpec" (list . (include "wilco.relay.entryPort" .) 7399 1) | nindent 2 }}
{{- end }}
{{- end }}

{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "wilco.metadata" (list . "control" "control") }}
spec:
  podSelector:
    matchLabels:
      {{- include "wilco.selector" (list . "control") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7300}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: wilco
              app.kubernetes.io/instance: {{ quote .Release.Name }}
        {{- range $policy.nodeCIDRs }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
        {{- range $policy.apiFrom }}
        - {{ toJson . }}
        {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: 9400}]
      from: {{ toJson . }}
    {{- end }}
{{- /* No policy applies to a pod on the node's network. */}}
{{- if eq .Values.relay.mode "service" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "wilco.metadata" (list . "relay" "relay") }}
spec:
  podSelector:
    matchLabels:
      {{- include "wilco.selector" (list . "relay") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        {{- range list "UDP" "TCP" }}
        - {protocol: {{ . }}, port: 7399, endPort: {{ add 7399 $.Values.relay.portsPerRelay }}}
        {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: {{ int $.Values.relay.metricsPort }}}]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}

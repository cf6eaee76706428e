{{- range $component := list "control" "relay" }}
{{- $values := get $.Values $component }}
{{- if and $values.disruptionBudget (gt (int $values.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "wilco.metadata" (list $ $component $component) }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "wilco.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}

{{- /* One for each relay, since in host mode each has a metrics port of its own. */}}
{{- $relay := .Values.relay }}
{{- range $ordinal := until (include "wilco.relay.serviceCount" . | int) }}
---
apiVersion: v1
kind: Service
{{ include "wilco.metadata" (list $ (printf "relay-%d-metrics" $ordinal) "relay") }}
    wilco/job: wilco-relay
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    statefulset.kubernetes.io/pod-name: {{ include "wilco.name" $ }}-relay-{{ $ordinal }}
  ports:
    - name: metrics
      appProtocol: http
      port: {{ add $relay.metricsPort (ternary $ordinal 0 (eq $relay.mode "host")) }}
{{- end }}

apiVersion: v1
kind: Service
{{ include "wilco.metadata" (list . "control" "control") }}
  {{- with .Values.control.service.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ .Values.control.service.type }}
  {{- with .Values.control.service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  selector:
    {{- include "wilco.selector" (list . "control") | nindent 4 }}
  ports:
    # A service mesh takes a port named grpc for plain text, unless it is told otherwise.
    - {name: grpc, port: 7300, targetPort: grpc, appProtocol: tls}
---
{{- /* Apart, so that a balancer in front of the API does not publish the metrics. */}}
apiVersion: v1
kind: Service
{{ include "wilco.metadata" (list . "control-metrics" "control") }}
    wilco/job: wilco-control
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "wilco.selector" (list . "control") | nindent 4 }}
  ports:
    - {name: metrics, port: 9400, targetPort: metrics, appProtocol: http}

{{- /*
Each relay's ports follow from its ordinal, so any number fit on a node. A StatefulSet replaces one at a time, and
goes on only when the last is ready, so the one that drains has somewhere to drain to.
*/}}
{{- $relay := .Values.relay }}
{{- $name := include "wilco.name" . }}
{{- $onHost := eq $relay.mode "host" }}
apiVersion: apps/v1
kind: StatefulSet
{{ include "wilco.metadata" (list . "relay" "relay") }}
  {{- $replicas := include "wilco.relay.replicas" . }}
  annotations:
    wilco/replicas-set-by: {{ ternary "autoscaler" "chart" (empty $replicas) }}
spec:
  {{- with $replicas }}
  replicas: {{ . }}
  {{- end }}
  serviceName: {{ $name }}-relay
  # Otherwise one lost node would keep every later relay from being replaced.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "wilco.selector" (list . "relay") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "wilco.selector" (list . "relay") | fromYaml) $relay.podLabels | toYaml | nindent 8 }}
      {{- with $relay.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      {{- include "wilco.pod" . | nindent 6 }}
      {{- include "wilco.scheduling" (list . "relay") | trim | nindent 6 }}
      serviceAccountName: {{ $name }}-relay
      terminationGracePeriodSeconds: {{ add ($relay.drainTimeoutSeconds | default 600) 10 }}
      {{- if $onHost }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      initContainers:
        - name: address
          {{- include "wilco.container" (list . "tools") | nindent 10 }}
          securityContext: {{ toJson .Values.securityContext }}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          command: [wilco-relay-address, /run/wilco]
          env:
            {{- include "wilco.fieldVariables" (dict "POD_NAME" "metadata.name" "NAMESPACE" "metadata.namespace"
                  "NODE_NAME" "spec.nodeName" "HOST_IP" "status.hostIP" "POD_IP" "status.podIP") | trim | nindent 12 }}
            - {name: MODE, value: {{ $relay.mode }}}
            - {name: ADDRESS_FROM, value: {{ include "wilco.relay.addressFrom" . }}}
            - {name: ADDRESS, value: {{ quote $relay.address }}}
            - {name: FIRST_PORT, value: {{ include "wilco.relay.firstPort" . | quote }}}
            - {name: PORTS_PER_RELAY, value: {{ int $relay.portsPerRelay | quote }}}
            - {name: METRICS_PORT, value: {{ int $relay.metricsPort | quote }}}
            {{- if not $onHost }}
            # Not a plain value, which would restart every relay when their number changes.
            - name: SERVICE_COUNT
              valueFrom: {configMapKeyRef: {name: {{ $name }}-relay, key: serviceCount}}
            {{- end }}
          volumeMounts:
            - {name: addresses, mountPath: /run/wilco}
            {{- if not $relay.address }}
            - {name: kubernetes, mountPath: /run/kubernetes, readOnly: true}
            {{- end }}
      containers:
        - name: relay
          {{- include "wilco.container" (list . "relay") | nindent 10 }}
          {{- $context := deepCopy .Values.securityContext }}
          {{- if $relay.xdp }}
          {{- /* Kubernetes gives added capabilities only to root. */}}
          {{- $_ := set $context "runAsUser" 0 }}
          {{- $_ := set $context "runAsNonRoot" false }}
          {{- $_ := set $context "capabilities" (dict "drop" (list "ALL") "add" (list "NET_RAW" "IPC_LOCK")) }}
          {{- end }}
          securityContext: {{ toJson $context }}
          resources: {{ toJson $relay.resources }}
          # The file has the addresses, which a variable of the image's would override.
          command: [env, --unset=WILCO_METRICS_LISTEN, wilco-relay]
          args:
            - --config=/run/wilco/addresses.yaml
            - --credentials=/etc/wilco/credentials.yaml
            - --name=$(POD_NAME)
            - --workers={{ int $relay.workers }}
            {{- with $relay.drainTimeoutSeconds }}
            - --drain-timeout-s={{ int . }}
            {{- end }}
            {{- if $relay.service.entryAddress }}
            - --entry-listen=[$(POD_IP)]:7399
            {{- end }}
            {{- with $relay.xdp }}
            - --xdp={{ . }}
            {{- end }}
            {{- range $key, $value := $relay.settings }}
            - {{ printf "--%s=%v" (replace "_" "-" $key) $value | quote }}
            {{- end }}
          env:
            {{- include "wilco.fieldVariables" (dict "POD_NAME" "metadata.name" "POD_IP" "status.podIP") | trim | nindent 12 }}
            {{- include "wilco.items" $relay.extraEnv | indent 12 }}
          # Commands, since the port differs from pod to pod.
          startupProbe:
            exec: {command: [bash, -c, 'wilco-health healthz "$(</run/wilco/metrics-address)"']}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 60
          readinessProbe:
            exec: {command: [bash, -c, 'wilco-health readyz "$(</run/wilco/metrics-address)"']}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            exec: {command: [bash, -c, 'wilco-health healthz "$(</run/wilco/metrics-address)"']}
            timeoutSeconds: 5
          volumeMounts:
            - {name: addresses, mountPath: /run/wilco, readOnly: true}
            - {name: credentials, mountPath: /etc/wilco, readOnly: true}
            {{- include "wilco.items" $relay.extraVolumeMounts | indent 12 }}
      volumes:
        - name: addresses
          emptyDir: {}
        {{- include "wilco.credentialsVolume" (list . "relay") | nindent 8 }}
        {{- if not $relay.address }}
        # Only the init container has it: the one that faces players holds no Kubernetes token.
        {{- include "wilco.kubernetesVolume" . | nindent 8 }}
        {{- end }}
        {{- include "wilco.items" $relay.extraVolumes | indent 8 }}

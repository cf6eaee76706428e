{{- $control := .Values.control }}
{{- $name := include "wilco.name" . }}
{{- $postgres := include "wilco.usesPostgres" . }}
{{- $settings := include (print .Template.BasePath "/control/settings.yaml") . | fromYaml }}
apiVersion: apps/v1
kind: Deployment
{{ include "wilco.metadata" (list . "control" "control") }}
spec:
  replicas: {{ int $control.replicas }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "wilco.selector" (list . "control") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "wilco.selector" (list . "control") | fromYaml) $control.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- $checksum := list $settings.data $control.database.url | toJson | sha256sum }}
        {{- merge (dict "checksum/settings" $checksum) $control.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "wilco.pod" . | nindent 6 }}
      {{- include "wilco.scheduling" (list . "control") | trim | nindent 6 }}
      containers:
        - name: control
          {{- include "wilco.container" (list . "control") | nindent 10 }}
          securityContext: {{ toJson .Values.securityContext }}
          resources: {{ toJson $control.resources }}
          args:
            - --config=/etc/wilco/control.yaml
            - --peer-address=[$(POD_IP)]:7300
            - --metrics-listen=[$(POD_IP)]:9400
          env:
            {{- include "wilco.fieldVariables" (dict "POD_IP" "status.podIP") | trim | nindent 12 }}
            {{- range list "admin" "game" "relay" }}
            - name: WILCO_{{ upper . }}_KEY
              valueFrom: {secretKeyRef: {name: {{ include "wilco.keysSecret" $ }}, key: {{ . }}}}
            {{- end }}
            {{- if $postgres }}
            - name: WILCO_DATABASE
              valueFrom:
                secretKeyRef:
                  name: {{ $control.database.existingSecret | default (printf "%s-database" $name) }}
                  key: {{ ternary "url" $control.database.existingSecretKey (empty $control.database.existingSecret) }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 7300}
            - {name: metrics, containerPort: 9400}
          startupProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          {{- if $postgres }}
          # Until the Service has stopped sending callers here.
          lifecycle: {preStop: {exec: {command: [sleep, "3"]}}}
          {{- end }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/wilco}
            - {name: settings, mountPath: /etc/wilco, readOnly: true}
            - {name: tls, mountPath: /run/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: state
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ $control.persistence.existingClaim | default (printf "%s-control" $name) }}
          {{- end }}
        - name: settings
          configMap: {name: {{ $name }}-control}
        - name: tls
          secret:
            secretName: {{ include "wilco.tlsSecret" . }}
            defaultMode: 288  # 0440
            items:
              {{- range list "tls.crt" "tls.key" "ca.crt" }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
        - name: tmp
          emptyDir: {}

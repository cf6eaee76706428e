{{- $control := .Values.control }}
{{- $name := include "wilco.name" . }}
{{- $postgres := include "wilco.usesPostgres" . }}
{{- $claimToMove := include "wilco.control.claimToMove" . }}
{{- $settings := include (print .Template.BasePath "/control/settings.yaml") . | fromYaml }}
apiVersion: apps/v1
kind: Deployment
{{ include "wilco.metadata" (list . "control" "control") }}
spec:
  replicas: {{ int $control.replicas }}
  strategy:
    {{- if and $postgres (not $claimToMove) }}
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
      {{- $scheduling := include "wilco.scheduling" (list . "control") | fromYaml }}
      {{- if $claimToMove }}
      {{- /* Only pods of one node can mount the claim. */}}
      {{- $together := dict "topologyKey" "kubernetes.io/hostname"
            "labelSelector" (dict "matchLabels" (include "wilco.selector" (list . "control") | fromYaml)) }}
      {{- $_ := unset $scheduling "topologySpreadConstraints" }}
      {{- $_ := set (unset $scheduling.affinity "podAntiAffinity") "podAffinity"
            (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $together)) }}
      initContainers:
        - name: move-database
          {{- include "wilco.container" (list . "control") | nindent 10 }}
          securityContext: {{ toJson .Values.securityContext }}
          resources: {{ toJson $control.resources }}
          command: [wilco-move-database, /run/sqlite]
          env:
            {{- include "wilco.control.databaseVariables" . | indent 12 }}
          volumeMounts:
            - {name: sqlite, mountPath: /run/sqlite}
            {{- include "wilco.control.databaseMounts" . | nindent 12 }}
      {{- end }}
      {{- toYaml $scheduling | nindent 6 }}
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
            {{- include "wilco.control.databaseVariables" . | indent 12 }}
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
            {{- include "wilco.control.databaseMounts" . | nindent 12 }}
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
        {{- with $claimToMove }}
        - name: sqlite
          persistentVolumeClaim: {claimName: {{ . }}}
        {{- end }}
        {{- with $control.database.caSecret }}
        - name: database-ca
          secret:
            secretName: {{ . }}
            items: [{key: {{ $control.database.caSecretKey | default "ca.crt" | quote }}, path: ca.crt}]
        {{- end }}
        {{- include "wilco.items" $control.extraVolumes | indent 8 }}

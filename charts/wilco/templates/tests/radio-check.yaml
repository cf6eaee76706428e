apiVersion: v1
kind: Pod
{{ include "wilco.metadata" (list . "radio-check" "test") }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "wilco.pod" . | nindent 2 }}
  restartPolicy: Never
  {{- with .Values.relay.tolerations }}
  tolerations: {{ toJson . }}
  {{- end }}
  containers:
    - name: radio-check
      {{- include "wilco.container" (list . "tools") | nindent 6 }}
      securityContext: {{ toJson .Values.securityContext }}
      resources:
        requests: {cpu: 50m, memory: 64Mi}
        limits: {memory: 256Mi}
      # A room for each worker, so that in an idle fleet every port is tried.
      command: [wilco-radio-check, {{ min 32 (mul (include "wilco.relay.most" .) .Values.relay.workers) | quote }}]
      env:
        - {name: WILCO_CREDENTIALS, value: /etc/wilco/credentials.yaml}
      volumeMounts:
        - {name: credentials, mountPath: /etc/wilco, readOnly: true}
        - {name: tmp, mountPath: /tmp}
  volumes:
    {{- include "wilco.credentialsVolume" (list . "game") | nindent 4 }}
    - name: tmp
      emptyDir: {}

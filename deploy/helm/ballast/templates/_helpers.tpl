{{/* The helpers below take a dict of root, component and values. */}}

{{- define "ballast.labels" -}}
app.kubernetes.io/name: ballast
app.kubernetes.io/instance: {{ .root.Release.Name }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* A Deployment up to its container's `env` list, which the caller may continue. `keys` are the secrets it gets. */}}
{{- define "ballast.deployment" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .root.Release.Name }}-{{ .component }}
  labels: {{- include "ballast.labels" . | nindent 4 }}
spec:
  replicas: {{ .values.replicas }}
  selector:
    matchLabels: {{- include "ballast.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ballast.labels" . | nindent 8 }}
      annotations:
        checksum/secrets: {{ toJson .root.Values.secrets | sha256sum }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      imagePullSecrets: {{ toJson .root.Values.imagePullSecrets }}
      nodeSelector: {{ toJson (.values.nodeSelector | default dict) }}
      tolerations: {{ toJson (.values.tolerations | default list) }}
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - name: scratch
          emptyDir: {}
        - name: secrets
          secret:
            secretName: {{ .root.Values.existingSecret | default .root.Release.Name }}
            defaultMode: 0440
            items:
              {{- range .keys }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
      containers:
        - name: {{ .component }}
          image: {{ .values.image | default .root.Values.image | quote }}
          command: [{{ .program }}]
          resources: {{ toJson .values.resources }}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: secrets, mountPath: /secrets, readOnly: true}
          env:
            - {name: BALLAST_DATABASE_URL_FILE, value: /secrets/database-url}
            {{- range $name, $value := .values.env }}
            - {name: {{ $name }}, value: {{ $value | quote }}}
            {{- end }}
{{- end }}

{{- $keys := list "database-url" "admin-token" "metrics-password" "tls.crt" "tls.key" }}
{{- if .Values.clientCertificates }}{{ $keys = append $keys "client-ca.crt" }}{{ end }}
{{- $server := dict "root" . "component" "server" "program" "ballast-server" "values" .Values.server "keys" $keys }}
{{ include "ballast.deployment" $server }}
            - {name: BALLAST_LISTEN, value: "0.0.0.0:7411"}
            - {name: BALLAST_METRICS_LISTEN, value: "0.0.0.0:7412"}
            - {name: BALLAST_HEALTH_LISTEN, value: "0.0.0.0:7413"}
            - {name: BALLAST_TLS_CERT_FILE, value: /secrets/tls.crt}
            - {name: BALLAST_TLS_KEY_FILE, value: /secrets/tls.key}
            - {name: BALLAST_ADMIN_TOKEN_FILE, value: /secrets/admin-token}
            - {name: BALLAST_METRICS_PASSWORD_FILE, value: /secrets/metrics-password}
            {{- if .Values.clientCertificates }}
            - {name: BALLAST_CLIENT_CA_FILE, value: /secrets/client-ca.crt}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 7411}
            - {name: metrics, containerPort: 7412}
          # `alive` stays true while the database is away, which a restart would not mend.
          startupProbe: {grpc: {port: 7413, service: alive}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {grpc: {port: 7413, service: alive}, timeoutSeconds: 5}
          readinessProbe: {grpc: {port: 7413}, periodSeconds: 2}
          lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-server
  labels: {{- include "ballast.labels" $server | nindent 4 }}
spec:
  selector: {{- include "ballast.labels" $server | nindent 4 }}
  ports:
    - {name: grpc, port: 7411}
    - {name: metrics, port: 7412}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-server
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "ballast.labels" $server | nindent 6 }}

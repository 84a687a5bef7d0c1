{{- range $component, $values := dict "trainer" .Values.trainer "gpu-trainer" .Values.gpuTrainer }}
{{- if $values.replicas }}
---
{{ include "ballast.deployment" (dict "root" $ "component" $component "program" "ballast-trainer" "values" $values "keys" (list "database-url")) }}
            - {name: BALLAST_READY_FILE, value: /tmp/ready}
          readinessProbe: {exec: {command: [test, -e, /tmp/ready]}, periodSeconds: 5}
{{- end }}
{{- end }}

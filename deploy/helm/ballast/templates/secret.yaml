{{- if not .Values.existingSecret }}
{{- if not .Values.secrets }}{{ fail "set existingSecret, or give secrets; values.yaml lists their keys" }}{{ end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData: {{ toJson .Values.secrets }}
{{- end }}

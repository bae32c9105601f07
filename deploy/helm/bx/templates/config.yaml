{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bx.metadata" (list $ "config") | nindent 2 }}
data:
  bx.yaml: {{ toJson .Values.config }}
{{- else if not .Values.configMaps }}
{{- fail "Set config to the text of bx.yaml, or name a ConfigMap that holds it in configMaps." }}
{{- end }}

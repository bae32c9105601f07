{{- range $component := list "orchestrator" "worker" }}
{{- with (get $.Values $component).disruptionBudget }}
{{- if .enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "bx.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: {{ .maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "bx.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}

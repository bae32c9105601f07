{{- /* They have no rights in the cluster. They name the pods to a mesh or an admission policy. */}}
{{- range list "orchestrator" "worker" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "bx.metadata" (list $ .) | nindent 2 }}
  {{- with $.Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: false
{{- end }}

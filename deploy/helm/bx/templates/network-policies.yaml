{{- $rules := .Values.networkPolicy }}
{{- if $rules.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bx.metadata" (list $ "orchestrator") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bx.selector" (list $ "orchestrator") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 8080 }]
      {{- with $rules.clients }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- with $rules.monitoring }}
    - ports: [{ port: 9466 }]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
  egress:
    {{- concat $rules.sharedEgress $rules.orchestratorEgress | toYaml | nindent 4 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bx.metadata" (list $ "worker") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bx.selector" (list $ "worker") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with $rules.monitoring }}
  ingress:
    - ports: [{ port: 9464 }, { port: 9465 }]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  egress:
    {{- concat $rules.sharedEgress $rules.proxyEgress | toYaml | nindent 4 }}
{{- if .Values.migration.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bx.metadata" (list $ "migration") | nindent 2 }}
  # A hook, so that it is there before the job in a namespace that denies by default.
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: '-1'
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  podSelector:
    matchLabels:
      {{- include "bx.selector" (list $ "migration") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- toYaml $rules.sharedEgress | nindent 4 }}
{{- end }}
{{- end }}

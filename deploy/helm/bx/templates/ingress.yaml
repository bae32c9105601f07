{{- if .Values.ingress.enabled }}
{{- $host := required "ingress.host is required when the ingress is enabled." .Values.ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "bx.metadata" (list $ "orchestrator") | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        # Not /metrics or /readyz, which are for the inside.
        paths:
          {{- range list "/v1" "/mcp" "/console" "/openapi.json" "/healthz" }}
          - path: {{ . }}
            {{- /* ingress-nginx refuses a dot in a path of another type. */}}
            pathType: {{ contains "." . | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service:
                name: {{ include "bx.name" $ }}-orchestrator
                port: { name: http }
          {{- end }}
{{- end }}

{{- if .Values.monitoring.prometheusOperator }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "bx.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: bx
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  podMetricsEndpoints:
    {{- range list "metrics" "proxy-metrics" }}
    - port: {{ . }}
      {{- if $.Values.monitoring.sendToken }}
      authorization:
        credentials: { name: {{ quote $.Values.secrets.platform }}, key: BX_METRICS_TOKEN }
      {{- end }}
    {{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "bx.metadata" (list $ "alerts") | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | required "The chart lacks monitoring/alerts.yaml." | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bx.metadata" (list $ "dashboard") | nindent 2 }}
    grafana_dashboard: '1'
data:
  bx.json: {{ .Files.Get "monitoring/dashboard.json" | required "The chart lacks monitoring/dashboard.json." | toJson }}
{{- end }}

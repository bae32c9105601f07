{{/* Short enough to take the longest suffix, "-orchestrator". */}}
{{- define "bx.name" -}}
{{- $name := contains "bx" .Release.Name | ternary .Release.Name (printf "%s-bx" .Release.Name) -}}
{{- $name | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{/* These take (list $ COMPONENT). */}}
{{- define "bx.selector" -}}
app.kubernetes.io/name: bx
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bx.labels" -}}
{{- $ := first . -}}
{{ include "bx.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" $.Chart.Name $.Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "bx.metadata" -}}
name: {{ include "bx.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "bx.labels" . | nindent 2 }}
{{- end }}

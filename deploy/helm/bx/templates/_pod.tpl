{{/* What every pod has. Takes (list $ VALUES), where VALUES say where it may run. */}}
{{- define "bx.pod" -}}
{{- $ := first . -}}
automountServiceAccountToken: false
# A Service named "bx" would otherwise set BX_PORT.
enableServiceLinks: false
securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000 }
{{- with $.Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick (last .) "priorityClassName" "runtimeClassName" "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ toYaml (dict $key $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* The volumes that bx.surroundings mounts. Takes (list $ CONTAINERS SECRETS). */}}
{{- define "bx.volumes" -}}
{{- $ := first . -}}
{{- range index . 1 }}
- { name: {{ . }}-tmp, emptyDir: {} }
{{- end }}
{{- range $key := last . }}
{{- with get $.Values.secrets $key }}
- name: {{ $key }}-secrets
  secret: { secretName: {{ quote . }}, defaultMode: 0440 }
{{- end }}
{{- end }}
{{- with $.Values.tls.ca.configMap }}
- name: ca
  configMap: { name: {{ quote . }} }
{{- end }}
{{- end }}

{{- define "bx.configVolume" -}}
- name: config
  projected:
    sources:
      {{- if .Values.config }}
      - configMap: { name: {{ include "bx.name" . }}-config }
      {{- end }}
      {{- range .Values.configMaps }}
      - configMap: { name: {{ quote . }} }
      {{- end }}
{{- end }}

{{/* A Deployment, as far as its pod's containers and volumes. Takes (list $ COMPONENT). */}}
{{- define "bx.deployment" -}}
{{- $ := first . -}}
{{- $values := get $.Values (last .) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bx.metadata" . | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "bx.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "bx.labels" . | fromYaml) $values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- /* A new config may need new secrets, which a process reads only when it starts. */}}
        checksum/config: {{ sha256sum $.Values.config | quote }}
        {{- with $values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "bx.pod" (list $ $values) | nindent 6 }}
      serviceAccountName: {{ include "bx.name" $ }}-{{ last . }}
      terminationGracePeriodSeconds: {{ $values.terminationGracePeriodSeconds }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "bx.selector" . | nindent 14 }}
{{- end }}

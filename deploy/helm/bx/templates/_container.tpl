{{/* Takes (list $ "platform") or (list $ "worker"). */}}
{{- define "bx.image" -}}
{{- $ := first . -}}
{{- $image := get $.Values.images (last .) -}}
{{- if $image.digest -}}
image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
{{- else -}}
image: {{ printf "%s:%s" $image.repository ($image.tag | default $.Chart.AppVersion) | quote }}
{{- end }}
imagePullPolicy: {{ $.Values.images.pullPolicy }}
{{- end }}

{{/* With the pod's own settings, this meets the "restricted" Pod Security Standard. */}}
{{- define "bx.confined" -}}
securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
  seccompProfile: { type: RuntimeDefault }
{{- end }}

{{/*
A container's variables and mounts. Takes a dict of:
  root      $
  name      the container's, which names its /tmp
  secrets   keys of .Values.secrets
  env       further variables
  mounts    further volumes, each with its path
*/}}
{{- define "bx.surroundings" -}}
{{- $values := .root.Values -}}
{{- $env := dict "PGSSLMODE" $values.tls.postgres -}}
{{- $mounts := deepCopy .mounts -}}

{{- $folders := list -}}
{{- range .secrets -}}
  {{- if get $values.secrets . -}}
    {{- $folders = append $folders (printf "/run/secrets/%s" .) -}}
    {{- $_ := set $mounts (printf "%s-secrets" .) (last $folders) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set $env "BX_SECRETS_DIR" (join ":" $folders) -}}

{{- if $values.tls.ca.configMap -}}
  {{- $_ := set $mounts "ca" "/etc/bx-ca" -}}
  {{- $_ := set $env "NODE_EXTRA_CA_CERTS" (printf "/etc/bx-ca/%s" $values.tls.ca.key) -}}
{{- end -}}

env:
  {{- range $name, $value := mergeOverwrite $env .env }}
  {{- /* Helm reads a number as a float, and would print a large one with an exponent. */}}
  - { name: {{ $name | quote }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }} }
  {{- end }}
volumeMounts:
  - { name: {{ .name }}-tmp, mountPath: /tmp }
  {{- range $name, $path := $mounts }}
  - { name: {{ $name }}, mountPath: {{ $path }}, readOnly: {{ ne $name "sockets" }} }
  {{- end }}
{{- end }}

{{/* All that the three roles' containers have in common. Takes (list $ ROLE). */}}
{{- define "bx.role" -}}
{{- $ := first . -}}
{{- $role := last . -}}
{{- $values := get $.Values $role -}}
{{- $isOrchestrator := eq $role "orchestrator" -}}
{{- $metricsPort := get (dict "worker" 9464 "proxy" 9465 "orchestrator" 9466) $role -}}
{{- $port := ternary 8080 $metricsPort $isOrchestrator -}}
{{- $env := dict "BX_CONFIG" "/etc/bx/bx.yaml" "BX_HOST" "0.0.0.0" "BX_SANDBOX_DRIVER" "gvisor" -}}
{{- $_ := set $env "BX_METRICS_PORT" $metricsPort -}}
{{- $mounts := dict "config" "/etc/bx" -}}

{{- if $isOrchestrator -}}
  {{- $_ := set $env "BX_PORT" $port -}}
  {{- with $.Values.ingress.trustedProxies -}}
    {{- $_ := set $env "BX_TRUSTED_PROXIES" (join "," .) -}}
  {{- end -}}
{{- else -}}
  {{- $_ := set $env "BX_SOCKET_DIR" "/run/bx/sockets" -}}
  {{- $_ := set $mounts "sockets" "/run/bx" -}}
{{- end -}}
{{- $env = mergeOverwrite $env $.Values.env $values.env -}}

name: {{ $role }}
args: [bx, serve, {{ $role }}]
{{ include "bx.surroundings" (dict "root" $ "name" $role "secrets" (list "platform" $role) "env" $env "mounts" $mounts) }}
ports:
  {{- if $isOrchestrator }}
  - { name: http, containerPort: {{ $port }} }
  {{- end }}
  {{- /* The worker and the proxy share a pod, in which a port's name must be unique. */}}
  - { name: {{ eq $role "proxy" | ternary "proxy-metrics" "metrics" }}, containerPort: {{ $metricsPort }} }
resources:
  {{- toYaml $values.resources | nindent 2 }}
startupProbe:
  httpGet: { path: /healthz, port: {{ $port }} }
  periodSeconds: 2
  failureThreshold: 90
  timeoutSeconds: 5
livenessProbe:
  httpGet: { path: /healthz, port: {{ $port }} }
  failureThreshold: 6
  timeoutSeconds: 5
{{- /*
An orchestrator's /readyz speaks for the whole installation. As a probe, it would take the console
and the audit log away whenever no worker runs.
*/}}
readinessProbe:
  httpGet: { path: {{ ternary "/healthz" "/readyz" $isOrchestrator }}, port: {{ $port }} }
  timeoutSeconds: 5
{{- end }}

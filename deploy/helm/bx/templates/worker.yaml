{{ include "bx.deployment" (list $ "worker") }}
      initContainers:
        - {{ include "bx.role" (list $ "proxy") | indent 10 | trim }}
          {{- include "bx.image" (list $ "platform") | nindent 10 }}
          {{- $settings := include "bx.confined" $ | fromYaml }}
          {{- if .Values.proxy.stdioServers }}
          {{- /* The default profiles forbid the namespaces and mounts that bubblewrap makes. */}}
          {{- $_ := set $settings.securityContext "seccompProfile" (dict "type" "Unconfined") }}
          {{- $_ := set $settings.securityContext "appArmorProfile" (dict "type" "Unconfined") }}
          {{- end }}
          {{- toYaml $settings | nindent 10 }}
          # A sidecar: it starts before the worker, and stops only when the worker has drained.
          restartPolicy: Always
      containers:
        - {{ include "bx.role" (list $ "worker") | indent 10 | trim }}
          {{- include "bx.image" (list $ "worker") | nindent 10 }}
          # For runsc's namespaces and mounts, and a cgroup for each sandbox.
          securityContext:
            privileged: true
            runAsUser: 0
            runAsGroup: 0
            readOnlyRootFilesystem: true
      volumes:
        - { name: sockets, emptyDir: { medium: Memory } }
        {{- include "bx.configVolume" $ | nindent 8 }}
        {{- include "bx.volumes" (list $ (list "worker" "proxy") (list "platform" "proxy")) | trim | nindent 8 }}

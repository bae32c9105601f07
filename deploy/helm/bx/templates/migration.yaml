{{- if .Values.migration.enabled }}
{{- $secrets := list "migration" }}
{{- if and .Values.secrets.platform (ne .Values.secrets.platform .Values.secrets.migration) }}
{{- $secrets = append $secrets "platform" }}
{{- end }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "bx.metadata" (list $ "migration") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A failed job stays until the next try, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "bx.labels" (list $ "migration") | nindent 8 }}
    spec:
      {{- include "bx.pod" (list $ .Values.orchestrator) | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migration
          args: [bx, migrate]
          {{- include "bx.image" (list $ "platform") | nindent 10 }}
          {{- include "bx.confined" $ | nindent 10 }}
          {{- include "bx.surroundings" (dict "root" $ "name" "migration" "secrets" $secrets "env" dict "mounts" dict) | nindent 10 }}
          resources:
            {{- toYaml .Values.migration.resources | nindent 12 }}
      volumes:
        {{- include "bx.volumes" (list $ (list "migration") (list "migration")) | trim | nindent 8 }}
        {{- if has "platform" $secrets }}
        # The roles' keys, without their DATABASE_URL. The second is there only during a rotation.
        - name: platform-secrets
          secret:
            secretName: {{ quote .Values.secrets.platform }}
            defaultMode: 0440
            optional: true
            items:
              - { key: BX_SECRET_KEY, path: BX_SECRET_KEY }
              - { key: BX_OTHER_SECRET_KEYS, path: BX_OTHER_SECRET_KEYS }
        {{- end }}
{{- end }}

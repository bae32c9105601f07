{{- range $component := list "orchestrator" "worker" }}
{{- with (get $.Values $component).autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "bx.metadata" (list $ $component) | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "bx.name" $ }}-{{ $component }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .cpuPercent }} }
    {{- if .queuedCellsPerWorker }}
    - type: External
      external:
        metric: { name: {{ quote .queueMetric }} }
        target: { type: AverageValue, averageValue: {{ quote .queuedCellsPerWorker }} }
    {{- end }}
  # A pod that leaves hands over its sessions and runs, so they leave slowly.
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
{{- end }}
{{- end }}
{{- end }}

# See docs/guides/kubernetes.md. values.schema.json refuses a key that is not here.

# The text of bx.yaml, as from `--set-file config=bx.yaml`. A change rolls the pods.
config: |
  tenants:
    main:
      keys:
        - { subject: admin, secret: '${ADMIN_KEY}', roles: [admin] }
      agents:
        assistant:

# Your own ConfigMaps, whose keys become files beside bx.yaml, such as OpenAPI documents.
# With `config: ''`, one of them holds bx.yaml, which is then reloaded without a restart.
configMaps: []

# A digest wins over a tag, and the tag is the chart's appVersion unless you set it.
images:
  platform: { repository: bx, tag: '', digest: '' }
  worker: { repository: bx-worker, tag: '', digest: '' }
  pullPolicy: IfNotPresent
  pullSecrets: []

# Names of Secrets that you have made: the chart makes none. Each key is read as a variable.
secrets:
  # DATABASE_URL, REDIS_URL and BX_SECRET_KEY, for the three roles. The migration gets the key.
  # The addresses may list standbys and sentinels: see docs/guides/failover.md.
  platform: bx-platform
  # DATABASE_URL of the database's owner, for the migration alone.
  migration: bx-migration
  # What `models`, `keys`, `signIn` and `webhooks` refer to, for the orchestrator alone.
  orchestrator: bx-orchestrator
  # What `connectors` refer to, for the proxy alone. Its files are under /run/secrets/proxy.
  proxy: ''

tls:
  # An sslmode in DATABASE_URL wins over this. For Redis, start REDIS_URL with rediss.
  postgres: verify-full
  # A ConfigMap with further authorities to trust, for Postgres, Redis, models and connectors.
  ca: { configMap: '', key: ca.crt }

# Variables for all three roles. Each role also has `env` of its own. Secrets belong above.
env: {}

orchestrator:
  replicas: 2
  env: {}
  resources:
    requests: { cpu: 250m, memory: 384Mi }
    limits: { memory: 1Gi }
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70 }
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  terminationGracePeriodSeconds: 30
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}

# Its container is privileged, so give these pods nodes of their own.
worker:
  replicas: 2
  env: {}
  # Sandboxes count against these.
  resources:
    requests: { cpu: '1', memory: 4Gi }
    limits: { memory: 4Gi }
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 70
    # Also scale on the queue. It needs an adapter that serves the metric, so 0 turns it off.
    queuedCellsPerWorker: 0
    queueMetric: bx_cells_queued
  disruptionBudget: { enabled: true, maxUnavailable: 1 }
  # Time for the worker to save every session, and then for the proxy to settle its writes.
  terminationGracePeriodSeconds: 180
  # A RuntimeClass, such as Kata's for QEMU or Firecracker, gives each pod a kernel of its own.
  runtimeClassName: ''
  podAnnotations: {}
  podLabels: {}
  priorityClassName: ''
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The worker's sidecar.
proxy:
  # Lets it confine MCP servers on stdio, by lifting its default seccomp and AppArmor profiles.
  stdioServers: false
  env: {}
  resources:
    requests: { cpu: 250m, memory: 384Mi }
    limits: { memory: 2Gi }

migration:
  enabled: true
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }

serviceAccount:
  annotations: {}

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecret: ''
  # The load balancer's addresses or ranges, from which X-Forwarded-* headers are believed.
  trustedProxies: []
  # Events must pass as they happen, and a caller may wait many minutes for a run.
  # bx sets its own limits on bodies. Other controllers ignore these.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-request-buffering: 'off'
    nginx.ingress.kubernetes.io/proxy-read-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-send-timeout: '3600'
    nginx.ingress.kubernetes.io/proxy-body-size: '0'

# Whatever these rules do not allow is denied. They are written as in a NetworkPolicy.
# The defaults name only ports: add `from` and `to` for your network.
networkPolicy:
  enabled: true
  # Who may call the API. Empty means anyone.
  clients: []
  # Who may read the metrics. Empty means no one.
  monitoring: []
  # Where every pod may connect: DNS, Postgres, pgbouncer, Redis and Sentinel.
  # Add a collector of traces here.
  sharedEgress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: 5432 }, { port: 6432 }, { port: 6379 }, { port: 26379 }]
  # Models, identity providers, webhooks and a SIEM.
  orchestratorEgress:
    - ports: [{ port: 443 }]
  # Business systems. A pod has one network, so the worker has this too; sandboxes have none.
  proxyEgress:
    - ports: [{ port: 443 }]

monitoring:
  # A PodMonitor and a PrometheusRule, for the Prometheus Operator.
  prometheusOperator: false
  # Scrape with the BX_METRICS_TOKEN of secrets.platform.
  sendToken: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  labels: {}

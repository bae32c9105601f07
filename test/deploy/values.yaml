# Turns on all that the API server can judge without further resource definitions.
secrets: { proxy: bx-proxy }
tls:
  ca: { configMap: company-ca }
images: { pullSecrets: [mirror] }

orchestrator:
  env: { BX_MODEL: scripted }
  autoscaling: { enabled: true }
  podLabels: { team: platform }
worker:
  env: { BX_WARM_SANDBOXES: 1 }
  autoscaling: { enabled: true, queuedCellsPerWorker: 8 }
  runtimeClassName: kata-fc
  nodeSelector: { pool: sandboxes }
  tolerations: [{ key: sandboxes, operator: Exists }]
  podAnnotations: { owner: platform }

ingress:
  enabled: true
  className: nginx
  host: bx.example.com
  tlsSecret: bx-tls
  trustedProxies: [10.0.0.0/8]

networkPolicy:
  clients: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: ingress } } }]
  monitoring: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: monitoring } } }]
  proxyEgress:
    - { to: [{ ipBlock: { cidr: 10.20.0.0/16 } }], ports: [{ port: 443 }] }

monitoring: { dashboard: true }

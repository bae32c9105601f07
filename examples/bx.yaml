# For sensor-anomalies, value-at-risk and reconciliation: see docs/guides/examples.md.
# `bx demo-erp` serves both systems. Every limit is the default.
tenants:
  acme:
    keys:
      - { subject: ana, secret: '${BX_API_KEY}', roles: [analyst] }
    connectors:
      mes:
        openapi: ${ERP_URL}/mes/openapi.json
        baseUrl: ${ERP_URL}/mes
        auth: { type: bearer, token: '${ERP_TOKEN}' }
      treasury:
        openapi: ${ERP_URL}/treasury/openapi.json
        baseUrl: ${ERP_URL}/treasury
        auth: { type: bearer, token: '${ERP_TOKEN}' }
    roles:
      analyst:
        read: ['mes.*', 'treasury.*']
    agents:
      analyst:

# For the analyses in docs/guides/examples.md.
# `bx demo-erp` serves all three systems. Every limit is the default.
tenants:
  acme:
    keys:
      - { subject: ana, secret: '${BX_API_KEY}', roles: [analyst] }
    connectors:
      erp:
        openapi: ${ERP_URL}/openapi.json
        baseUrl: ${ERP_URL}
        auth: { type: bearer, token: '${ERP_TOKEN}' }
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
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
        read: ['erp.*', 'mes.*', 'treasury.*']
    agents:
      analyst:

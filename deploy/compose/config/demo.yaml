# For the profile "demo". Its model, if any, comes from BX_MODEL_URL and BX_MODEL in ../orchestrator.env.
tenants:
  acme:
    keys:
      - { subject: ana, secret: '${ANALYST_KEY}', roles: [analyst] }
      - { subject: bo, secret: '${ADMIN_KEY}', roles: [admin] }
    connectors:
      erp:
        openapi: http://demo-erp:8090/openapi.json
        baseUrl: http://demo-erp:8090
        auth: { type: jwt, secret: '${ERP_JWT_SECRET}', audience: demo-erp }
        idempotencyHeader: Idempotency-Key
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
    roles:
      analyst:
        read: ['erp.*']
        write: ['erp.update_order']
        writeUnattended: ['erp.add_note']
        mask: { bank_account: token, phone: partial }
    agents:
      buyer:
        instructions: >-
          A margin_rate under 0.08 is low. An order's risk is its amount times the share of its
          supplier's inspections that failed.
        # A session's first chart imports matplotlib, which is slow in gVisor.
        limits: { timeoutMs: 60000 }

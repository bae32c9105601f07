# For assistant.py. `bx demo-erp` serves the ERP, and BX_MODEL_URL and BX_MODEL name the model.
tenants:
  acme:
    keys:
      - { subject: purchasing-app, secret: '${BX_API_KEY}', roles: [assistant] }
      - { subject: ana@example.com, secret: '${PERSON_TOKEN}', roles: [buyer] }
      - { subject: bo@example.com, secret: '${APPROVER_KEY}', roles: [approver] }
    connectors:
      erp:
        openapi: ${ERP_URL}/openapi.json
        baseUrl: ${ERP_URL}
        auth: { type: bearer, token: '${ERP_TOKEN}' }
        idempotencyHeader: Idempotency-Key
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
    roles:
      assistant: { read: ['erp.*'], write: ['erp.*'], actFor: ['*@example.com'] }
      buyer: { read: ['erp.*'], write: [erp.create_order], mask: { bank_account: redact } }
    agents:
      buyer:
        instructions: >-
          You restock warehouses. Ask which warehouse if you are not told,
          and never order for more than its budget.

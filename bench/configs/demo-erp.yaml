sandbox:
  driver: ${BENCH_DRIVER}
models:
  default:
    baseUrl: ${BENCH_MODEL_URL}
    model: instant
    actions: fence
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [reader] }
    connectors:
      erp:
        openapi: ${BENCH_ERP_URL}/openapi.json
        baseUrl: ${BENCH_ERP_URL}
        auth: { type: bearer, token: '${BENCH_KEY}' }
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
    roles:
      reader:
        read: ['erp.*']
        mask: { bank_account: redact, phone: partial }
    agents:
      analyst:
      scripter: { languages: [javascript] }

sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [buyer] }
    connectors:
      erp:
        openapi: ${BENCH_ERP_URL}/openapi.json
        baseUrl: ${BENCH_ERP_URL}
        auth: { type: bearer, token: '${BENCH_KEY}' }
    roles:
      buyer:
        read: ['erp.*']
        write: [erp.update_order]
    agents:
      analyst:
        limits: { maxCalls: 400 }

sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [reader, auditor] }
    connectors:
      erp:
        openapi: ./lines.openapi.yaml
        baseUrl: ${BENCH_ERP_URL}
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
    roles:
      reader: { read: ['erp.*'] }
    agents:
      analyst: { languages: [javascript] }

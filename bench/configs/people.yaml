sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [admin] }
    connectors:
      erp:
        openapi: ./lines.openapi.yaml
        baseUrl: ${BENCH_ERP_URL}
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
    roles:
      plain: { read: ['erp.*'] }
      names:
        read: ['erp.*']
        rows: [{ operations: ['erp.*'], where: region == user.region }]
        mask: { salary: redact, phone: partial, iban: redact }
      two-fields:
        read: ['erp.*']
        mask: { iban: redact, phone: partial }
      tokens:
        read: ['erp.*']
        mask: { iban: token }
      patterns:
        read: ['erp.*']
        maskText:
          {
            email: redact,
            phone: redact,
            card: redact,
            iban: redact,
            cn_id: redact,
            cn_mobile: redact,
          }
    agents:
      analyst:
        limits: { timeoutMs: 60000 }

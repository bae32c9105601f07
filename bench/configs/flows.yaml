sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [clerk] }
    connectors:
      tracked: &people
        openapi: ./lines.openapi.yaml
        baseUrl: ${BENCH_ERP_URL}
        paging: { style: offset, offset: offset, limit: limit, rows: results, size: 1000 }
      trusted: *people
      bank:
        baseUrl: ${BENCH_ERP_URL}
        http:
          pay: { effect: write, path: /payments, parameters: { iban: string } }
    roles:
      clerk: { read: ['*'], writeUnattended: [bank.pay] }
    agents:
      analyst:
        limits: { timeoutMs: 60000 }
    flows:
      trusted: [{ operations: ['trusted.*'] }]

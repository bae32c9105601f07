sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [reader] }
    connectors:
      dwh:
        sql: { url: '${BENCH_DWH_URL}', tables: [orders] }
    roles:
      reader: { read: ['dwh.*'] }
    agents:
      analyst:
        limits: { timeoutMs: 60000 }

sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [reader] }
    connectors:
      sap:
        odata: ${BENCH_ODATA_URL}
    roles:
      reader: { read: ['sap.*'] }
    agents:
      analyst:
        limits: { timeoutMs: 120000 }

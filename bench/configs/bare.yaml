sandbox:
  driver: ${BENCH_DRIVER}
tenants:
  bench:
    keys:
      - { subject: bench, secret: '${BENCH_KEY}', roles: [auditor] }
    agents:
      analyst:

# The config that Compose runs with. Changes apply without a restart. See docs/reference/config.md.
#
# ADMIN_KEY and ANALYST_KEY are generated. Put the secrets of models in ../orchestrator.env, and
# those of connectors in ../proxy.env.
tenants:
  main:
    keys:
      - { subject: admin, secret: '${ADMIN_KEY}', roles: [admin] }
      - { subject: analyst, secret: '${ANALYST_KEY}', roles: [analyst] }
    roles:
      analyst:
        read: []
    agents:
      assistant:

# Tryton through the plugin beside this file. Ana looks after the Dutch addresses.
tenants:
  main:
    keys:
      - {
          subject: ana,
          secret: '${ANA_KEY}',
          roles: [clerk],
          attributes: { cities: [Delft, Gouda] },
        }
      - { subject: bo, secret: '${BO_KEY}', roles: [admin] }
    connectors:
      tryton:
        plugin: ./tryton.js
        description: Parties, their addresses, and exchange rates
        options:
          url: ${TRYTON_URL} # with its database: https://tryton.example.com/erp
          user: admin
          password: ${TRYTON_PASSWORD}
          models:
            party: party.party
            address: party.address
            rate: currency.currency.rate
    roles:
      clerk:
        read: ['tryton.*']
        write: ['tryton.update_*', tryton.create_party]
        mask: { email: redact, phone: redact }
        rows:
          - operations: [tryton.search_address, tryton.get_address, tryton.update_address]
            where: city in user.cities
    agents:
      assistant: {}

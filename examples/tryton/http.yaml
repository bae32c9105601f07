# Tryton with no plugin: three of its JSON-RPC methods, declared by hand.
tenants:
  main:
    keys:
      - { subject: ana, secret: '${ANA_KEY}', roles: [clerk] }
      - { subject: bo, secret: '${BO_KEY}', roles: [admin] }
    connectors:
      rpc:
        baseUrl: ${TRYTON_URL} # with its database: https://tryton.example.com/erp
        session:
          path: /rpc/
          body:
            id: 1
            method: common.db.login
            params: [admin, { password: '${TRYTON_PASSWORD}' }]
          error: error
          token: bytes('admin:' + string(body.result[0]) + ':' + body.result[1]).base64()
          prefix: 'Session '
        http:
          list_parties:
            effect: read
            path: /rpc/
            parameters:
              domain: { type: array, default: [], description: 'As [["name", "ilike", "A%"]]' }
            body:
              id: 1
              method: model.party.party.search_read
              params: [':domain', ':offset', ':limit', [[id, ASC]], [code, name], {}]
            result: result
            error: error
          get_party:
            effect: read
            path: /rpc/
            parameters: { id: integer }
            body: { id: 1, method: model.party.party.read, params: [[':id'], [code, name], {}] }
            result: result.0
            error: error
          rename_party:
            effect: write
            path: /rpc/
            parameters: { id: integer, name: string }
            body:
              id: 1
              method: model.party.party.write
              params: [[':id'], { name: ':name' }, {}]
            result: result
            error: error
            record: { read: get_party, list: list_parties, change: update }
    roles:
      clerk: { read: ['rpc.*'], write: ['rpc.*'] }
    agents:
      assistant: {}

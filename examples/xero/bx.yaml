# Xero Accounting. Save xero_accounting.yaml, from the XeroAPI/Xero-OpenAPI repository, beside this.
tenants:
  main:
    keys:
      - { subject: ana, secret: '${ANA_KEY}', roles: [bookkeeper] }
      - { subject: admin, secret: '${ADMIN_KEY}', roles: [admin] }

    connectors:
      xero:
        openapi: ./xero_accounting.yaml
        auth:
          type: refreshToken
          tokenUrl: https://identity.xero.com/connect/token
          clientId: ${XERO_CLIENT_ID}
          clientSecret: ${XERO_CLIENT_SECRET}
          refreshToken: ${XERO_REFRESH_TOKEN}
        headers:
          xero-tenant-id: ${XERO_TENANT_ID}
        fixed:
          unitdp: 4 # Otherwise unit prices are rounded to two places.
        idempotencyHeader: Idempotency-Key
        idempotencyWindow: 5m
        maxConcurrent: 5
        rateLimit:
          - { requests: 60, per: 1m }
          - { requests: 5000, per: 1d }
        hide: [post_setup]
        operations:
          get_journals: # Its `offset` is a journal number, not a count of rows.
            paging: { style: after, after: offset, id: JournalNumber }
        glossary:
          date: '"/Date(1573689600000+0000)/" is milliseconds since 1970. Read it in UTC.'
          bill: An invoice whose Type is ACCPAY. A sales invoice is ACCREC.

    roles:
      bookkeeper:
        read: ['xero.*']
        write: ['xero.create_invoices', 'xero.update_invoice', 'xero.create_payment']
        mask: { BankAccountNumber: partial, BankAccountDetails: partial, TaxNumber: token }
        maskExcept: [TaxNumberType]
        unmaskable: ['xero.get_invoice_as_pdf']

    agents:
      books: {}

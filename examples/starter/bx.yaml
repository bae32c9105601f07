# ${NAME} reads the environment, and paths are relative to this file. `bx doctor` checks it.
sandbox:
  driver: namespaces

# Without a model, cells run but goals do not.
# models:
#   default:
#     provider: openai-compatible # or openai, azure, anthropic, google, bedrock, deepseek
#     baseUrl: http://localhost:8000/v1
#     model: qwen3-coder
#     apiKey: ${MODEL_KEY}
#     actions: tool # or fence, for servers without tool calls

tenants:
  main:
    keys:
      - { subject: admin, secret: '${ADMIN_KEY}', roles: [admin, analyst] }

    # Each connector becomes bx.<name>.* in code. `bx demo-erp` starts one to try.
    # connectors:
    #   erp:
    #     description: Purchase orders, suppliers and stock
    #     openapi: http://127.0.0.1:8090/openapi.json
    #     baseUrl: http://127.0.0.1:8090
    #     auth: { type: bearer, token: '${ERP_TOKEN}' }

    roles:
      analyst:
        read: ['erp.*']
        mask: { bank_account: token, salary: redact, phone: partial }

    agents:
      assistant:
        instructions: Answer briefly, and say which records you used.

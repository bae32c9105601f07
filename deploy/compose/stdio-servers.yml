# Lets the proxy confine MCP servers on stdio. It still has no capabilities. See docs/guides/connect-mcp.md.
services:
  proxy:
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

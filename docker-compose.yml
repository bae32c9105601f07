# bx on one host: `docker compose up --wait`. See docs/guides/deploy.md.
name: bx

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-platform: &platform
  <<: *confined
  image: ${BX_IMAGE:-bx:0.1.0}
  read_only: true
  tmpfs: [/tmp]

x-build-arguments: &build-arguments
  BASE_IMAGE: ${BASE_IMAGE:-node:24-bookworm-slim}
  APT_MIRROR: ${APT_MIRROR:-}
  APT_SECURITY_MIRROR: ${APT_SECURITY_MIRROR:-}

x-role-settings: &role-settings
  BX_CONFIG: /etc/bx/${BX_COMPOSE_CONFIG:-bx.yaml}
  BX_HOST: 0.0.0.0
  BX_SANDBOX_DRIVER: gvisor

x-role-needs: &role-needs
  migrate: { condition: service_completed_successfully }
  redis: { condition: service_healthy }

x-check-times: &check-times
  interval: 10s
  timeout: 5s
  start_period: 180s

services:
  # Makes each secret once. A service mounts only the volumes whose secrets it needs.
  secrets:
    <<: *platform
    build:
      context: .
      args:
        <<: *build-arguments
        NPM_REGISTRY: ${NPM_REGISTRY:-}
    command: [sh, /generate-secrets.sh, /run/secrets]
    # New volumes belong to root. It has no capabilities and no network.
    user: '0:0'
    network_mode: none
    volumes:
      - ./deploy/compose/generate-secrets.sh:/generate-secrets.sh:ro
      - postgres-secrets:/run/secrets/postgres
      - redis-secrets:/run/secrets/redis
      - migration-secrets:/run/secrets/migration
      - platform-secrets:/run/secrets/platform
      - api-keys:/run/secrets/keys
      - erp-secrets:/run/secrets/erp

  postgres:
    <<: *confined
    image: ${POSTGRES_IMAGE:-postgres:18}
    user: postgres
    restart: unless-stopped
    # A failed statement's parameters are business data, so they stay out of the log.
    command:
      - postgres
      - --max_connections=200
      - --default_toast_compression=lz4
      - --log_min_error_statement=panic
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres/superuser
      POSTGRES_INITDB_ARGS: --auth-host=scram-sha-256
    shm_size: 256mb
    stop_grace_period: 60s
    volumes:
      - postgres-data:/var/lib/postgresql
      - postgres-secrets:/run/secrets/postgres:ro
      - ./deploy/compose/create-database.sql:/docker-entrypoint-initdb.d/create-database.sql:ro
    networks: [data]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *check-times
      # Over TCP, which is off while the image sets up a new database.
      test: [CMD, pg_isready, --host=127.0.0.1]

  # It only wakes processes, so it keeps nothing on disk.
  redis:
    <<: *confined
    image: ${VALKEY_IMAGE:-valkey/valkey:8}
    user: valkey
    restart: unless-stopped
    command:
      [valkey-server, /run/secrets/redis/valkey.conf, --maxmemory-policy, noeviction, --save, '']
    volumes:
      - redis-secrets:/run/secrets/redis:ro
    networks: [data]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *check-times
      test:
        - CMD-SHELL
        - REDISCLI_AUTH=$$(cat /run/secrets/redis/password) valkey-cli ping | grep -x PONG

  migrate:
    <<: *platform
    # It seals with the roles' keys, but connects as the owner: a variable wins over a file.
    command: [sh, -c, 'DATABASE_URL=$$(cat /run/secrets/migration/DATABASE_URL) exec bx migrate']
    environment:
      BX_SECRETS_DIR: /run/secrets/platform
    volumes:
      - migration-secrets:/run/secrets/migration:ro
      - platform-secrets:/run/secrets/platform:ro
    networks: [data]
    depends_on:
      postgres: { condition: service_healthy }

  orchestrator:
    <<: *platform
    restart: unless-stopped
    command: [bx, serve, orchestrator]
    environment:
      <<: *role-settings
      BX_METRICS_PORT: '9466'
      BX_SECRETS_DIR: /run/secrets/platform:/run/secrets/keys
    env_file:
      - { path: deploy/compose/orchestrator.env, required: false }
    volumes:
      - ./deploy/compose/config:/etc/bx:ro
      - platform-secrets:/run/secrets/platform:ro
      - api-keys:/run/secrets/keys:ro
    networks: [data, front]
    ports: ['${BX_PUBLISH:-127.0.0.1:8080}:8080']
    stop_grace_period: 30s
    depends_on: *role-needs
    healthcheck:
      <<: *check-times
      test: [CMD, bx-probe, '8080', /healthz]

  proxy:
    <<: *platform
    restart: unless-stopped
    command: [bx, serve, proxy]
    environment:
      <<: *role-settings
      BX_METRICS_PORT: '9465'
      BX_SOCKET_DIR: /run/bx/sockets
      BX_SECRETS_DIR: /run/secrets/platform:/run/secrets/erp
    env_file:
      - { path: deploy/compose/proxy.env, required: false }
    volumes:
      - ./deploy/compose/config:/etc/bx:ro
      - platform-secrets:/run/secrets/platform:ro
      - erp-secrets:/run/secrets/erp:ro
      - sockets:/run/bx
    networks: [data, systems]
    stop_grace_period: 60s
    depends_on:
      <<: *role-needs
      demo-erp: { condition: service_healthy, required: false }
    healthcheck:
      <<: *check-times
      test: [CMD, bx-probe, '9465', /readyz]

  worker:
    image: ${BX_WORKER_IMAGE:-bx-worker:0.1.0}
    build:
      context: .
      dockerfile: sandbox-images/Dockerfile
      additional_contexts: { platform: 'service:secrets' }
      args:
        <<: *build-arguments
        PLATFORM_IMAGE: platform
        PIP_INDEX_URL: ${PIP_INDEX_URL:-}
    restart: unless-stopped
    command: [bx, serve, worker]
    # For runsc's namespaces and mounts, and a cgroup for each sandbox: see docs/guides/deploy.md.
    privileged: true
    read_only: true
    tmpfs: [/tmp]
    environment:
      <<: *role-settings
      BX_METRICS_PORT: '9464'
      BX_SOCKET_DIR: /run/bx/sockets
      BX_SECRETS_DIR: /run/secrets/platform
    env_file:
      - { path: deploy/compose/worker.env, required: false }
    volumes:
      - ./deploy/compose/config:/etc/bx:ro
      - platform-secrets:/run/secrets/platform:ro
      - sockets:/run/bx
    networks: [data]
    # Time to save every session. The proxy stops only afterwards.
    stop_grace_period: 120s
    depends_on:
      <<: *role-needs
      proxy: { condition: service_healthy }
    healthcheck:
      <<: *check-times
      test: [CMD, bx-probe, '9464', /readyz]

  # BX_COMPOSE_CONFIG=demo.yaml docker compose --profile demo up --wait
  demo-erp:
    <<: *platform
    profiles: [demo]
    restart: unless-stopped
    command: [bx, demo-erp, --host, 0.0.0.0, --port, '8090']
    environment:
      BX_SECRETS_DIR: /run/secrets/erp
    volumes:
      - erp-secrets:/run/secrets/erp:ro
    networks: [systems]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *check-times
      test: [CMD, bx-probe, '8090', /healthz]

networks:
  # No route out. The worker, Postgres and Redis are on no other network.
  data: { internal: true }
  front:
  systems:

volumes:
  postgres-data:
  sockets:
  postgres-secrets:
  redis-secrets:
  migration-secrets:
  platform-secrets:
  api-keys:
  erp-secrets:

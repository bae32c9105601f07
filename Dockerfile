# The platform: orchestrator, proxy, migrations and command line. It holds no Python and no sandbox;
# sandbox-images/Dockerfile adds those for the worker. See docs/guides/deploy.md.

# Debian, with Node 24 and npm on PATH.
ARG BASE_IMAGE=node:24-bookworm-slim

FROM ${BASE_IMAGE} AS locked
WORKDIR /opt/bx
COPY deploy/image/npm-install /usr/local/bin/
COPY package.json package-lock.json ./

FROM locked AS dependencies
ARG NPM_REGISTRY
RUN --mount=type=secret,id=ca --mount=type=secret,id=npmrc npm-install --omit=dev

FROM locked AS build
ARG NPM_REGISTRY
RUN --mount=type=secret,id=ca --mount=type=secret,id=npmrc npm-install --include=dev
COPY tsconfig.json nest-cli.json ./
COPY migrations migrations
COPY sdk-stubs sdk-stubs
COPY sandbox-images sandbox-images
COPY libs libs
COPY apps apps
RUN node_modules/.bin/nest build && node_modules/.bin/vite build apps/console

FROM ${BASE_IMAGE}
ARG APT_MIRROR
ARG APT_SECURITY_MIRROR
COPY deploy/image/apt-install /usr/local/sbin/
# The proxy confines MCP servers with bubblewrap.
RUN --mount=type=secret,id=ca apt-install tini bubblewrap \
  && install --directory --owner 1000 --group 1000 /run/bx

WORKDIR /opt/bx
COPY --from=dependencies /opt/bx/node_modules node_modules
COPY --from=build /opt/bx/dist dist
COPY package.json ./
COPY examples examples
COPY deploy/image/bx deploy/image/bx-probe /usr/local/bin/

LABEL org.opencontainers.image.title=bx
ENV NODE_ENV=production BX_CONFIG=/etc/bx/bx.yaml
USER 1000:1000
EXPOSE 8080
# Node does not reap the orphans that sandboxes and MCP servers leave.
ENTRYPOINT ["tini", "--"]
CMD ["bx", "serve", "orchestrator"]

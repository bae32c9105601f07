# The worker: the platform, with gVisor and all that a sandbox is made of. The JavaScript kernel
# runs on the platform's Node. Build it from the repository's root; see docs/guides/deploy.md.

# The base that the platform was built on.
ARG BASE_IMAGE=node:24-bookworm-slim
ARG PLATFORM_IMAGE=bx:0.1.0

FROM ${BASE_IMAGE} AS gvisor
ARG APT_MIRROR
ARG APT_SECURITY_MIRROR
COPY deploy/image/apt-install /usr/local/sbin/
RUN --mount=type=secret,id=ca apt-install ca-certificates golang-go gcc linux-libc-dev

ARG GOPROXY
COPY setup/build-gvisor /usr/local/bin/
RUN --mount=type=secret,id=ca --mount=type=secret,id=netrc \
  SSL_CERT_FILE=/run/secrets/ca NETRC=/run/secrets/netrc build-gvisor /opt/gvisor

FROM ${BASE_IMAGE} AS python
ARG APT_MIRROR
ARG APT_SECURITY_MIRROR
COPY deploy/image/apt-install /usr/local/sbin/
RUN --mount=type=secret,id=ca apt-install python3-venv fonts-noto-cjk && python3 -m venv /opt/venv

ARG PIP_INDEX_URL
WORKDIR /pins
COPY deploy/image/pip-install /usr/local/bin/
COPY sandbox-images/python/requirements.txt ./
RUN --mount=type=secret,id=ca --mount=type=secret,id=pip.conf \
  pip-install --requirement requirements.txt

# The pins constrain what an operator adds, so a conflict fails the build and not a cell.
ARG ADDED_LIBRARIES
RUN --mount=type=secret,id=ca --mount=type=secret,id=pip.conf \
  pip-install --requirement requirements.txt ${ADDED_LIBRARIES} \
  && /opt/venv/bin/python -m pip uninstall --yes pip setuptools

FROM ${PLATFORM_IMAGE}
# runsc makes namespaces and mounts, and the worker makes cgroups.
USER 0:0
ARG APT_MIRROR
ARG APT_SECURITY_MIRROR
RUN --mount=type=secret,id=ca apt-install python3 libseccomp2

COPY --from=gvisor /opt/gvisor /usr/local/bin
COPY --from=python /opt/venv /opt/venv
COPY --from=python /usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc /opt/font/
COPY --from=python /usr/share/doc/fonts-noto-cjk/copyright /opt/font/
COPY sandbox-images/python sandbox-images/python
COPY sdk-stubs/python sdk-stubs/python
# A sandbox cannot write .pyc files, so it would compile these at every start.
RUN /opt/venv/bin/python -m compileall -q sandbox-images/python sdk-stubs/python

LABEL org.opencontainers.image.title=bx-worker
ENV BX_PYTHON=/opt/venv/bin/python BX_FONT=/opt/font/NotoSansCJK-Regular.ttc BX_SANDBOX_DRIVER=gvisor
CMD ["bx", "serve", "worker"]

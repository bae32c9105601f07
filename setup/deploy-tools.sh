# What bin/check-deploy runs on, and the images that it checks.

readonly deploy_packages=(kubernetes-helm kubernetes-server kubernetes-client etcd docker-compose)
readonly base_release=bookworm

provide_deploy_tools() {
  local prefix
  prefix=$(cache_folder deploy-tools "${deploy_packages[@]}")
  cache_step 'Installing Helm, Kubernetes and Compose' "$prefix" conda_create "${deploy_packages[@]}"
  PATH=$PATH:$prefix/bin
}

# Stands in for the default base image, so that no registry is needed.
create_base_image() {
  local rootfs=$1/rootfs
  mkdir -p "$1"
  debootstrap --variant=minbase "$base_release" "$rootfs" ${APT_MIRROR:+"$APT_MIRROR"}
  rm -f "$rootfs"/var/cache/apt/archives/*.deb
  cp -a "$node_prefix" "$rootfs/opt/node"
  ln -s /opt/node/bin/{node,npm} "$rootfs/usr/local/bin"
  tar --create --directory "$rootfs" --file "$1/base.tar" .
  rm -rf "$rootfs"
}

build_images() {
  local base
  base=$(cache_folder base-image "$base_release" "$node_prefix")
  cache_step 'Making a base image' "$base" create_base_image
  base_image=localhost/bx-check-base:${base##*-}
  podman image exists "$base_image" || podman import --quiet \
    --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' \
    "$base/base.tar" "$base_image"

  build_image localhost/bx:check Dockerfile
  build_image localhost/bx-worker:check sandbox-images/Dockerfile \
    --build-arg PLATFORM_IMAGE=localhost/bx:check --build-arg ADDED_LIBRARIES=humanize==4.12.3
}

# build_image TAG FILE [OPTION...]
# The host's mirrors are passed on, and the certificates that it trusts.
build_image() {
  local name options=(--build-arg "BASE_IMAGE=$base_image" "${@:3}")
  for name in APT_MIRROR APT_SECURITY_MIRROR NPM_REGISTRY PIP_INDEX_URL GOPROXY; do
    if [[ -n ${!name:-} ]]; then options+=(--build-arg "$name=${!name}"); fi
  done
  if [[ -f ${SSL_CERT_FILE:-} ]]; then options+=(--secret "id=ca,src=$SSL_CERT_FILE"); fi

  supervise "Building $1" podman build --isolation chroot --pull-never --layers \
    --tag "$1" --file "$2" "${options[@]}" "$root"
}

# Programs from conda-forge, each in a prefix of its own in the cache.

case ${BX_CONDA:-} in
  '') conda=$(type -P micromamba || type -P mamba || type -P conda || true) ;;
  none) conda= ;;
  *) conda=$(type -P "$BX_CONDA") || fail "BX_CONDA names $BX_CONDA, which is not a program." ;;
esac

readonly conda_downloads=$cache/conda-downloads

# comes_from_conda FOLDER
# A finished prefix still serves when conda is no longer on PATH, as under a service manager.
comes_from_conda() {
  [[ -n $conda ]] || { [[ ${BX_CONDA:-} != none ]] && is_finished "$1"; }
}

# conda_create PREFIX PACKAGE...
conda_create() {
  local prefix=$1
  shift

  # An interrupted run can leave a half-unpacked package here, which conda might then trust.
  if [[ -e $conda_downloads.in-use ]]; then rm -rf "$conda_downloads"; fi
  touch "$conda_downloads.in-use"
  CONDA_PKGS_DIRS=$conda_downloads MAMBA_ROOT_PREFIX=$cache/conda-root \
    "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  rm "$conda_downloads.in-use"
}

# conda_forget PACKAGE removes its download. Installers differ in how deep they keep it.
conda_forget() {
  find "$conda_downloads" -name "$1-*" -prune -exec rm -rf {} +
}

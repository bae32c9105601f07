# The gVisor of the worker's image. It takes minutes to compile, so `npm test` makes do with the
# host's runsc.

provide_pinned_gvisor() {
  ((EUID == 0)) || fail 'gVisor needs root.'
  # It starts its kernel as the user nobody, who cannot enter root's home.
  local folder cache=/var/cache/bx
  folder=$(cache_folder gvisor "$(<"$root/setup/build-gvisor")")
  cache_step 'Compiling gVisor' "$folder" compile_gvisor
  export BX_RUNSC=$folder/runsc
}

compile_gvisor() {
  require_program go golang-go
  require_program gcc gcc
  "$root/setup/build-gvisor" "$1"
}

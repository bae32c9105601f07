requirement['redis']='Valkey, or Redis 6.2 or later (valkey-server or redis-server)'

valkey_prefix=$(cache_folder valkey valkey-server)

can_provide_redis() {
  comes_from_conda "$valkey_prefix" || command -v valkey-server >/dev/null ||
    version_at_least 6 2 redis-server --version
}

provide_redis() {
  if comes_from_conda "$valkey_prefix"; then
    cache_step 'Installing Valkey' "$valkey_prefix" conda_create valkey-server
    PATH=$valkey_prefix/bin:$PATH
  fi
}

requirement['postgres']='Postgres 15 or later (initdb and postgres)'

readonly postgres_package=postgresql=18
postgres_prefix=$(cache_folder postgres "$postgres_package")

can_provide_postgres() {
  comes_from_conda "$postgres_prefix" || system_postgres_folder >/dev/null
}

provide_postgres() {
  if comes_from_conda "$postgres_prefix"; then
    cache_step 'Installing Postgres 18' "$postgres_prefix" conda_create "$postgres_package"
    PATH=$postgres_prefix/bin:$PATH
  else
    local folder
    folder=$(system_postgres_folder)
    # Putting a folder like /usr/bin first would hide the Node that was just chosen.
    [[ $(type -P initdb) == "$folder/initdb" ]] || PATH=$folder:$PATH
  fi
}

# Distributions keep the server's programs off PATH, in a folder for each version. The oldest that
# will do is taken, because a data folder cannot be opened by a version that is added later.
system_postgres_folder() {
  local initdb versioned=(/usr/{lib/postgresql/,lib/postgresql,pgsql-}[0-9]*/bin/initdb)
  for initdb in "$(type -P initdb)" "${versioned[@]}"; do
    if [[ -x $initdb ]] && version_at_least 15 0 "${initdb%/*}/postgres" --version; then
      echo "${initdb%/*}"
      return
    fi
  done
  return 1
}

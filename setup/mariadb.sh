# MariaDB, for the tests of the SQL connector. conda-forge has no server, so this is the
# distribution's own package, unpacked into the cache: that takes no root, and starts no service.

provide_mariadb() {
  local folder
  if BX_MARIADB=$(PATH=$PATH:/usr/sbin type -P mariadbd); then
    export BX_MARIADB
  elif command -v apt-get >/dev/null; then
    folder=$(cache_folder mariadb "$(</etc/os-release)")
    cache_step 'Installing MariaDB' "$folder" unpack_mariadb
    export BX_MARIADB=$folder/mariadbd
  fi
}

unpack_mariadb() {
  local folder=$1 package
  local apt=(apt-get -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt/cache"
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$folder"/apt/{lists,cache/archives}/partial
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends mariadb-server-core
  for package in "$folder"/apt/cache/archives/*.deb; do dpkg --extract "$package" "$folder"; done
  rm -r "$folder/apt"

  cat >"$folder/mariadbd" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/usr/lib/*-linux-* "$here"/lib/*-linux-*; do
  export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$here/usr/sbin/mariadbd" "$@" --basedir="$here/usr"
SCRIPT
  chmod +x "$folder/mariadbd"
}

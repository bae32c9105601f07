# Servers for the tests that conda-forge lacks. Each is the distribution's own package, unpacked into
# the cache: that takes no root, and starts no service.

provide_mariadb() {
  provide_debian_server BX_MARIADB MariaDB mariadb-server-core mariadbd
}

provide_pgbouncer() {
  provide_debian_server BX_PGBOUNCER pgbouncer pgbouncer pgbouncer
}

# provide_debian_server VARIABLE TITLE PACKAGE PROGRAM
provide_debian_server() {
  local variable=$1 title=$2 package=$3 program=$4 path folder
  if path=$(PATH=$PATH:/usr/sbin type -P "$program"); then
    export "$variable=$path"
  elif command -v apt-get >/dev/null; then
    folder=$(cache_folder "$program" "$(</etc/os-release)")
    cache_step "Installing $title" "$folder" unpack_debian_server "$package" "$program"
    export "$variable=$folder/$program"
  fi
}

# unpack_debian_server FOLDER PACKAGE PROGRAM
unpack_debian_server() {
  local folder=$1 package=$2 program=$3 archive
  local apt=(apt-get -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt/cache"
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$folder"/apt/{lists,cache/archives}/partial
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "$package"
  for archive in "$folder"/apt/cache/archives/*.deb; do dpkg --extract "$archive" "$folder"; done
  rm -r "$folder/apt"

  cat >"$folder/$program" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/usr/lib/*-linux-* "$here"/lib/*-linux-*; do
  export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
program=$(basename "$0")
if [ "$program" = mariadbd ]; then set -- "$@" --basedir="$here/usr"; fi
exec "$here/usr/sbin/$program" "$@"
SCRIPT
  chmod +x "$folder/$program"
}

# Programs for the tests that conda-forge lacks. Each is the distribution's own package, unpacked into
# the cache: that takes no root, and starts no service.

provide_mariadb() {
  provide_debian_server BX_MARIADB MariaDB mariadb-server-core mariadbd
}

provide_pgbouncer() {
  provide_debian_server BX_PGBOUNCER pgbouncer pgbouncer pgbouncer
}

# Ubuntu's package of that name only installs a snap.
can_unpack_chromium() {
  grep -qsx ID=debian /etc/os-release
}

provide_unpacked_chromium() {
  provide_debian_server BX_CHROMIUM Chromium 'chromium fonts-noto-cjk' chromium
}

# provide_debian_server VARIABLE TITLE PACKAGES PROGRAM
provide_debian_server() {
  local variable=$1 title=$2 packages=$3 program=$4 path folder
  if path=$(PATH=$PATH:/usr/sbin type -P "$program"); then
    export "$variable=$path"
  elif command -v apt-get >/dev/null; then
    folder=$(cache_folder "$program" "$(</etc/os-release)")
    cache_step "Installing $title" "$folder" unpack_debian_server "$packages" "$program"
    export "$variable=$folder/$program"
  fi
}

# unpack_debian_server FOLDER PACKAGES PROGRAM
unpack_debian_server() {
  local folder=$1 program=$3 packages archive
  read -ra packages <<<"$2"
  local apt=(apt-get -o "Dir::State::Lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt/cache"
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$folder"/apt/{lists,cache/archives}/partial
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "${packages[@]}"
  for archive in "$folder"/apt/cache/archives/*.deb; do dpkg --extract "$archive" "$folder"; done
  rm -r "$folder/apt"

  if [[ $program == chromium ]]; then
    echo '<fontconfig><dir prefix="relative">usr/share/fonts</dir><dir>/usr/share/fonts</dir>
      <cachedir prefix="xdg">fontconfig</cachedir></fontconfig>' >"$folder/fonts.conf"
  fi
  cat >"$folder/$program" <<'SCRIPT'
#!/bin/sh
here=$(dirname "$0")
for libraries in "$here"/usr/lib/*-linux-* "$here"/usr/lib/*-linux-*/pulseaudio "$here"/lib/*-linux-*; do
  export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
program=$(basename "$0")
if [ "$program" = mariadbd ]; then set -- "$@" --basedir="$here/usr"; fi
if [ "$program" = chromium ]; then
  FONTCONFIG_FILE=$here/fonts.conf exec "$here/usr/lib/chromium/chromium" "$@"
fi
exec "$here/usr/sbin/$program" "$@"
SCRIPT
  chmod +x "$folder/$program"
}

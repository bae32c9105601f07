# Without conda, programs come from the system's package manager.

# Node is absent: few distributions have version 24, so npm is installed to fetch it.
declare -A system_packages=(
  [apt-get:node]=npm
  [apt-get:bubblewrap]=bubblewrap
  [apt-get:python]='python3 python3-venv libseccomp2'
  [apt-get:font]=fonts-noto-cjk
  [apt-get:postgres]=postgresql
  [apt-get:redis]=redis-server
  [apt-get:chromium]='chromium fonts-noto-cjk'
  [apt-get:runsc]=runsc
  [apt-get:llama]=g++

  [dnf:node]=npm
  [dnf:bubblewrap]=bubblewrap
  [dnf:python]='python3.12 libseccomp'
  [dnf:postgres]=postgresql-server
  [dnf:redis]=valkey
  [dnf:chromium]=chromium
  [dnf:llama]=gcc-c++

  [pacman:node]=npm
  [pacman:bubblewrap]=bubblewrap
  [pacman:python]='python libseccomp'
  [pacman:font]=noto-fonts-cjk
  [pacman:postgres]=postgresql
  [pacman:redis]=valkey
  [pacman:chromium]=chromium
  [pacman:llama]=gcc

  [zypper:node]=npm-default
  [zypper:bubblewrap]=bubblewrap
  [zypper:python]='python313 libseccomp2'
  [zypper:postgres]=postgresql-server
  [zypper:redis]=valkey
  [zypper:chromium]=chromium
  [zypper:llama]=gcc-c++
)

readonly conda_advice='With micromamba, mamba or conda on PATH, bx installs all this without root.'

# install_missing_system_packages NEED...
install_missing_system_packages() {
  local missing manager command
  find_missing "$@"
  if ((${#missing[@]} == 0)); then return; fi
  say "Missing: $(describe_missing)."

  manager=$(package_manager) || fail 'No known package manager was found.' "$conda_advice"
  # The font is never worth a question of its own, but comes along with what is required.
  if [[ " $* " == *' font '* ]] && ! has_font; then missing+=(font); fi
  command=$(install_command "$manager" "${missing[@]}")
  run_as_root "$command"

  hash -r
  find_missing "$@"
  if ((${#missing[@]} > 0)); then
    fail "This system's packages do not provide: $(describe_missing)." "$conda_advice"
  fi
}

# Fills the caller's $missing.
find_missing() {
  local need
  missing=()
  for need; do
    "can_provide_$need" || missing+=("$need")
  done
}

describe_missing() {
  local need text=
  for need in "${missing[@]}"; do text+="${text:+; }${requirement[$need]}"; done
  echo "$text"
}

package_manager() {
  local manager
  for manager in apt-get dnf pacman zypper; do
    if command -v "$manager" >/dev/null; then
      echo "$manager"
      return
    fi
  done
  return 1
}

# install_command MANAGER NEED...
install_command() {
  local manager=$1 need packages=
  shift
  for need; do
    packages+=${system_packages[$manager:$need]:+ ${system_packages[$manager:$need]}}
  done

  case $manager in
    apt-get)
      # After an interrupted installation, apt refuses to work until dpkg has caught up.
      if compgen -G '/var/lib/dpkg/updates/*' >/dev/null; then printf 'dpkg --configure -a && '; fi
      echo "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y" \
        "--no-install-recommends$packages"
      ;;
    dnf) echo "dnf install -y$packages" ;;
    pacman) echo "pacman -S --needed --noconfirm$packages" ;;
    zypper) echo "zypper --non-interactive install$packages" ;;
  esac
}

run_as_root() {
  local command=$1 sudo=() answer
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null ||
      fail 'Have this run as root, then try again:' "  $command" "$conda_advice"
    [[ -t 0 && -t 2 ]] ||
      fail 'Run this, then try again:' "  sudo sh -c '$command'" "$conda_advice"
    printf '  %s\n' "sudo sh -c '$command'" >&2
    read -r -p 'Run this now? [y/N] ' answer || true
    [[ ${answer,,} =~ ^y(es)?$ ]] || fail 'Nothing was installed.' "$conda_advice"
    sudo=(sudo)
  else
    say "Running $command"
  fi

  # Package managers fail when they meet each other, so launchers take turns. --close keeps the
  # lock from the services that a package starts.
  require_program flock util-linux
  flock --close "$root" "${sudo[@]}" sh -c "$command" </dev/null >&2 ||
    fail 'The package manager failed; its output is above.' "$conda_advice"
}

# version_at_least MAJOR MINOR COMMAND [ARGUMENT...]
# Whether the first version number that the command prints is MAJOR.MINOR or later.
version_at_least() {
  [[ $("${@:3}" 2>/dev/null) =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] > $1 || (BASH_REMATCH[1] == $1 && BASH_REMATCH[2] >= $2)))
}

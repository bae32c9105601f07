# What to do on a host that cannot run the sandbox. Must stay within bash 3.2, which macOS ships.

require_linux() {
  local system
  system=$(uname -s)
  case $system in
    Linux) ;;
    Darwin)
      fail 'The sandbox needs Linux, and this is macOS. Run bx in a Linux virtual machine:' \
        '  brew install lima && limactl start template://debian && limactl shell debian' \
        'Then clone bx into the home folder there, and run bin/bx demo.'
      ;;
    MINGW* | MSYS* | CYGWIN*) fail "$(<"$root/setup/windows.txt")" ;;
    *) fail "The sandbox needs Linux, and this is $system. Run bx in a Linux virtual machine." ;;
  esac
}

kernel_setting() {
  cat "/proc/sys/$1" 2>/dev/null || true
}

in_container() {
  [[ -e /.dockerenv || -e /run/.containerenv || -n ${KUBERNETES_SERVICE_HOST:-} ]]
}

# user_namespace_advice PATH_OF_BWRAP
user_namespace_advice() {
  if [[ $(kernel_setting user/max_user_namespaces) == 0 ]]; then
    sysctl_advice user.max_user_namespaces=15000
  elif [[ $(kernel_setting kernel/unprivileged_userns_clone) == 0 ]]; then
    sysctl_advice kernel.unprivileged_userns_clone=1
  elif [[ $(kernel_setting kernel/osrelease) == *-Microsoft ]]; then
    echo 'WSL 1 has none. In PowerShell, run: wsl --set-version DISTRIBUTION 2'
  elif [[ $(kernel_setting kernel/apparmor_restrict_unprivileged_userns) == 1 ]]; then
    apparmor_advice "$1"
  elif ! in_container; then
    echo 'Allow them in whatever confines this process (seccomp, SELinux, the RestrictNamespaces'
    echo 'of a systemd unit), or run bx in a Linux virtual machine.'
  fi

  # A container's own rules come on top of its host's.
  if in_container; then
    echo 'A container forbids them by default. With Docker, start it with these options:'
    printf '  --security-opt %s=unconfined\n' seccomp apparmor systempaths
  fi
}

sysctl_advice() {
  echo 'They are switched off in the kernel. Switch them on with:'
  echo "  echo $1 | sudo tee /etc/sysctl.d/60-bx.conf && sudo sysctl --system"
}

apparmor_advice() {
  echo 'AppArmor restricts them, as it does on Ubuntu 24.04 and later. Allow them for bubblewrap:'
  echo "  echo 'abi <abi/4.0>, profile bx-bwrap \"$1\" flags=(unconfined) { userns, }' |"
  echo '    sudo tee /etc/apparmor.d/bx-bwrap && sudo apparmor_parser -r /etc/apparmor.d/bx-bwrap'
}

# What bin/bx and bin/dev share. They set $root, the folder of the checkout or package.
#
# A "need" is something that bx runs on. Its file under needs/ defines:
#   requirement[NEED]   how a message names it
#   can_provide_NEED    whether it can be had without a further system package
#   provide_NEED        installs it into the cache if necessary, and exports where it is

source "$root/setup/messages.sh"
source "$root/setup/host.sh"

# This comes first because the bash of macOS is too old for the files below.
require_linux

declare -A requirement

source "$root/setup/steps.sh"
source "$root/setup/conda.sh"
source "$root/setup/system-packages.sh"
source "$root/setup/project.sh"
source "$root/setup/needs/node.sh"
source "$root/setup/needs/bubblewrap.sh"
source "$root/setup/needs/python.sh"
source "$root/setup/needs/font.sh"
source "$root/setup/needs/postgres.sh"
source "$root/setup/needs/redis.sh"
source "$root/setup/needs/chromium.sh"
source "$root/setup/needs/runsc.sh"
source "$root/setup/needs/llama.sh"
source "$root/setup/needs/local-model.sh"

# Bubblewrap is first, so that a host that cannot isolate code is told before the long downloads.
# shellcheck disable=SC2034 # Not every launcher starts a sandbox.
sandbox_needs=(bubblewrap python font)

declare -A provided

# provide NEED...
provide() {
  local need pending=()
  for need; do
    [[ -n ${provided[$need]:-} ]] || pending+=("$need")
  done

  install_missing_system_packages "${pending[@]}"
  for need in "${pending[@]}"; do
    "provide_$need"
    provided[$need]=yes
  done
}

# For `bx doctor`, which is most useful on a host where set-up cannot finish, and for the programs
# without which a few tests are skipped.
provide_where_possible() {
  local need
  attempt install_missing_system_packages "$@"
  for need; do
    "can_provide_$need" || continue
    attempt "provide_$need"
    # The attempt ran in a subshell. Repeating it finds the work done and keeps the exports.
    if ((attempt_status == 0)); then provide "$need"; fi
  done
  # The doctor examines bubblewrap even where the host does not let it work.
  put_bubblewrap_on_path
}

# Sets $attempt_status. `command || ...` would not do: it turns off `set -e` inside the command.
attempt() {
  set +e
  (
    set -e
    "$@"
  )
  attempt_status=$?
  set -e
}

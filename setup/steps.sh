# Runs each piece of set-up once. A step fills one folder, starting from nothing, and only then
# writes the hash of its inputs there. So whenever it is cut short, the next launch repeats it.

default_cache_home=~/.cache # Unlike $HOME, ~ also works where a service manager sets no HOME.
cache=${BX_CACHE_DIR:-${XDG_CACHE_HOME:-$default_cache_home}/bx}
[[ $cache == /* ]] || cache=$PWD/$cache

readonly stamp_name=.bx-finished

hash_of_input() {
  local line
  line=$(sha256sum)
  echo "${line:0:12}"
}

# cache_folder NAME INPUT...
# The hash is in the name, so that checkouts with different pins can share one cache.
cache_folder() {
  echo "$cache/$1-$(hash_of_input <<<"$HOSTTYPE ${*:2}")"
}

# is_finished FOLDER [KEY]
is_finished() {
  [[ -f $1/$stamp_name && $(<"$1/$stamp_name") == "${2:-${1##*-}}" ]]
}

# cache_step TITLE FOLDER COMMAND [ARGUMENT...], for a FOLDER that cache_folder named.
cache_step() {
  if is_finished "$2"; then return; fi
  if ! mkdir -p "$cache" 2>/dev/null || [[ ! -w $cache ]]; then
    fail "Cannot write to the cache folder $cache." \
      'Set BX_CACHE_DIR to a folder that you can write to.'
  fi
  step "$1" "$2" "${2##*-}" "${@:3}"
}

# step TITLE FOLDER KEY COMMAND [ARGUMENT...]
# Runs `COMMAND FOLDER ARGUMENT...`, which creates FOLDER, unless that was done for this KEY.
step() {
  local title=$1 folder=$2 key=$3 command=$4 lock
  shift 4

  # The step's processes inherit the lock. If the launcher is killed outright, the next one waits
  # for them instead of working in the same folder.
  require_program flock util-linux
  exec {lock}<"${folder%/*}"
  flock --nonblock "$lock" || supervise 'Waiting for another set-up to finish' flock "$lock"
  if ! is_finished "$folder" "$key"; then
    supervise "$title" refill "$folder" "$key" "$command" "$@"
  fi
  exec {lock}<&-
}

refill() {
  local folder=$1 key=$2 command=$3
  shift 3
  # The stamp goes first, since removing a large folder can be interrupted too.
  rm -f "$folder/$stamp_name"
  rm -rf "$folder"
  "$command" "$folder" "$@"
  echo "$key" >"$folder/$stamp_name"
}

require_program() {
  command -v "$1" >/dev/null || fail "Set-up needs the program $1, from the package $2."
}

# supervise TITLE COMMAND [ARGUMENT...]
# Shows one line of progress, and the command's own output only if it fails.
supervise() {
  local title=$1 started=$SECONDS log job status=0
  shift
  log=$(mktemp -t bx-setup.XXXXXX)
  printf 'bx: %s... ' "$title" >&2

  trap 'abandon HUP' HUP
  trap 'abandon INT' INT
  trap 'abandon TERM' TERM
  # Job control gives the command a process group, by which all its children can be stopped.
  set -m
  ("$@") </dev/null >"$log" 2>&1 &
  job=$!
  set +m
  wait "$job" || status=$?
  trap - HUP INT TERM

  if ((status != 0)); then
    echo failed >&2
    tail -n 40 "$log" >&2
    fail "$title failed. The whole output is in $log." 'Finished steps are kept for the next try.'
  fi
  rm -f "$log"
  echo "done ($((SECONDS - started)) s)" >&2
}

# Ends the command under `supervise`, then dies of the same signal, as the caller's shell expects.
# The half-made folder is thrown away later, so the command needs no time to tidy up.
abandon() {
  if [[ -n ${!:-} ]]; then
    kill -KILL -- "-$!" 2>/dev/null || true
    wait "$!" 2>/dev/null || true
  fi
  rm -f "$log"
  echo interrupted >&2
  trap - "$1"
  kill -s "$1" "$BASHPID"
}

# Standard output belongs to the command, so everything that set-up says goes to standard error.

say() {
  printf 'bx: %s\n' "$1" >&2
}

# fail CAUSE [ADVICE_LINE...]
fail() {
  say "$1"
  shift
  if (($# > 0)); then printf '%s\n' "$@" >&2; fi
  exit 1
}

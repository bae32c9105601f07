# The checkout's own node_modules/ and dist/. An installed package comes with both.

is_checkout() {
  [[ -f $root/tsconfig.json ]]
}

install_dependencies() {
  is_checkout || return 0
  checkout_step 'Installing the npm dependencies' node_modules \
    "$(hash_of_input <"$root/package-lock.json")" run_npm_ci
}

build() {
  is_checkout || return 0
  checkout_step 'Building bx' dist "$(hash_of_sources)" run_compilers
}

# checkout_step TITLE FOLDER_NAME KEY COMMAND
checkout_step() {
  local folder=$root/$2
  if is_finished "$folder" "$3"; then return; fi
  if [[ ! -w $root || (-e $folder && ! -w $folder) ]]; then
    fail "Cannot write to $folder, which is missing or out of date." \
      "Run $root/bin/dev build as the owner of that folder, or use a clone of your own."
  fi
  step "$1" "$folder" "$3" "$4"
}

# Contents are hashed, not dates: switching branches changes dates, and deleting a file does not.
hash_of_sources() (
  cd "$root" || exit
  shopt -s globstar nullglob
  LC_ALL=C # The order of the files must not depend on who asks.
  local file inputs=(tsconfig*.json nest-cli.json package-lock.json)
  for file in {apps,libs,migrations,bench,sandbox-images,sdk-stubs}/**/*.ts \
    apps/console/**/*.{tsx,css,html,json,svg}; do
    [[ $file == *.spec.ts ]] || inputs+=("$file")
  done
  sha256sum "${inputs[@]}" | hash_of_input
)

run_npm_ci() {
  require_program npm npm
  cd "$root" || exit
  # The compiler is a dev dependency, which NODE_ENV=production would leave out.
  npm ci --include=dev --no-audit --no-fund
}

run_compilers() {
  cd "$root" || exit
  node_modules/.bin/nest build
  node_modules/.bin/vite build apps/console
}

# The sandbox's Python. Its prefix is mounted into every sandbox, so nothing else goes there.

requirement['python']='Python 3.11 or later, with venv, and libseccomp'

# With libstdcxx in the prefix, wheels load on a host that has no C++ runtime, or an old one.
readonly python_packages=(python=3.13 pip libseccomp libstdcxx)
readonly python_requirements=$root/sandbox-images/python/requirements.txt
python_pins=$(<"$python_requirements")
python_prefix=$(cache_folder python "${python_packages[@]}" "$python_pins")

can_provide_python() {
  [[ -n ${BX_PYTHON:-} ]] || comes_from_conda "$python_prefix" ||
    { system_python >/dev/null && has_libseccomp; }
}

provide_python() {
  local title='Installing Python and its data libraries' base venv
  if [[ -n ${BX_PYTHON:-} ]]; then
    command -v "$BX_PYTHON" >/dev/null || fail "BX_PYTHON names $BX_PYTHON, which is not a program."
  elif comes_from_conda "$python_prefix"; then
    cache_step "$title" "$python_prefix" create_conda_python
    export BX_PYTHON=$python_prefix/bin/python
  else
    base=$(system_python)
    venv=$(cache_folder venv "$base" "$python_pins")
    cache_step "$title" "$venv" create_sandbox_venv "$base"
    export BX_PYTHON=$venv/bin/python
  fi
}

# Prints the real path, which names the version, so that a system upgrade leads to a new venv.
# The distribution's Python is preferred: a version manager's has the user's packages in its lib/.
system_python() {
  local python
  for python in /usr/bin/python3{,.13,.12,.11} python3{,.13,.12,.11}; do
    "$python" -I -S - 2>/dev/null <"$root/setup/needs/locate_python.py" && return
  done
  return 1
}

has_libseccomp() {
  local library
  for library in {/usr,}/lib{,64,/*-linux-*}/libseccomp.so.2; do
    if [[ -e $library ]]; then return; fi
  done
  return 1
}

create_conda_python() {
  conda_create "$1" "${python_packages[@]}"
  install_sandbox_libraries "$1"
  # A sandbox cannot write .pyc files, so it would compile a missing one at every import.
  "$1/bin/python" -I -m compileall -q -j 0 -x '/(site-packages|test)/' "$1"/lib/python3.13
}

create_sandbox_venv() {
  "$2" -I -m venv "$1"
  install_sandbox_libraries "$1"
}

install_sandbox_libraries() {
  pip_install "$1" --compile --requirement "$python_requirements"
  run_pip "$1" uninstall --yes pip setuptools
}

# pip_install PREFIX ARGUMENT...
pip_install() {
  run_pip "$1" install --only-binary :all: "${@:2}"
}

# The user's index and proxy settings apply, but not those about where packages may go.
run_pip() {
  PIP_USER=false PIP_REQUIRE_VIRTUALENV=false "$1/bin/python" -I -m pip --no-input "${@:2}"
}

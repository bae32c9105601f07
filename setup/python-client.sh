# What the Python client needs, in a venv with nothing else. A test installs the client over it.

readonly python_client_pins=(
  httpx==0.29.0 pydantic==2.14.4 flit_core==4.2.0 annotated-types==0.9.0 anyio==4.17.0
  certifi==2026.10.19.post1 h11==0.16.0 httpcore==1.0.9 idna==3.22 pydantic_core==2.50.5
  typing-inspection==0.4.5 typing_extensions==4.16.0
)

provide_python_client() {
  BX_CLIENT_VENV=$(cache_folder client "$BX_PYTHON" "${python_client_pins[@]}")
  cache_step "Installing the Python client's libraries" "$BX_CLIENT_VENV" create_client_venv
  export BX_CLIENT_VENV
}

create_client_venv() {
  "$BX_PYTHON" -I -m venv "$1"
  pip_install "$1" "${python_client_pins[@]}"
}

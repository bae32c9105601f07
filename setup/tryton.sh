# The Tryton ERP, on which examples/tryton is tested. The product does not depend on it.

readonly tryton_pins=(
  trytond==8.2.5 trytond_party==8.2.3 trytond_country==8.2.0 trytond_currency==8.2.0
  argon2-cffi==25.1.0 argon2-cffi-bindings==26.2.0 cffi==2.1.1 defusedxml==0.7.1 Genshi==0.7.12
  lxml==6.2.1 MarkupSafe==3.0.4 polib==1.2.0 puremagic==1.30 pwdlib==0.4.2 pycparser==3.12
  python-dateutil==4.0.0 python-sql==1.8.1 python-stdnum==2.2 relatorio==1.0.0 simpleeval==1.0.8
  tzdata==2026.6 Werkzeug==3.1.9
)

provide_tryton() {
  BX_TRYTON=$(cache_folder tryton "$BX_PYTHON" "${tryton_pins[@]}")
  cache_step 'Installing Tryton to test against' "$BX_TRYTON" install_tryton
  export BX_TRYTON
}

# Each test starts from a copy of this empty database, which takes a while to make.
install_tryton() {
  "$BX_PYTHON" -I -m venv "$1"
  pip_install "$1" "${tryton_pins[@]}"
  touch "$1/erp.sqlite"
  echo tryton-test-password >"$1/password"
  TRYTOND_DATABASE__PATH=$1 TRYTONPASSFILE=$1/password "$1/bin/python" -I "$1/bin/trytond-admin" \
    --database erp --update party currency --activate-dependencies --email admin@example.com
}

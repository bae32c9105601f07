# SAP's CAP server, on which the OData connector is tested. The product does not depend on it.

readonly cap_pins=(
  @sap/cds@10.2.2 @sap/cds-compiler@7.2.1 @cap-js/sqlite@3.1.2 @cap-js/db-service@3.1.2
  @cap-js-community/odata-v2-adapter@1.15.10 express@5.3.0
)

provide_cap() {
  BX_CAP=$(cache_folder cap "${cap_pins[@]}")
  cache_step "Installing SAP's CAP server to test against" "$BX_CAP" install_cap
  export BX_CAP
}

install_cap() {
  mkdir -p "$1"
  npm install --prefix "$1" --save-exact --no-package-lock --ignore-scripts --no-audit --no-fund \
    "${cap_pins[@]}"
}

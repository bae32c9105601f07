requirement['runsc']='gVisor (runsc), for the gvisor sandbox driver'

can_provide_runsc() {
  type -P "${BX_RUNSC:-runsc}" >/dev/null
}

provide_runsc() {
  BX_RUNSC=$(type -P "${BX_RUNSC:-runsc}")
  export BX_RUNSC
}

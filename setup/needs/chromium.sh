requirement['chromium']='Chromium, for the browser tests'

can_provide_chromium() {
  system_chromium >/dev/null
}

provide_chromium() {
  BX_CHROMIUM=$(system_chromium)
  export BX_CHROMIUM
}

system_chromium() {
  type -P "${BX_CHROMIUM:-chromium}" || type -P chromium-browser || type -P google-chrome
}

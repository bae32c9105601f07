requirement['bubblewrap']='bubblewrap (bwrap)'

bubblewrap_prefix=$(cache_folder bubblewrap bubblewrap)

can_provide_bubblewrap() {
  comes_from_conda "$bubblewrap_prefix" || command -v bwrap >/dev/null
}

provide_bubblewrap() {
  if comes_from_conda "$bubblewrap_prefix"; then
    cache_step 'Installing bubblewrap' "$bubblewrap_prefix" conda_create bubblewrap
  fi
  put_bubblewrap_on_path
  require_user_namespaces
}

put_bubblewrap_on_path() {
  if comes_from_conda "$bubblewrap_prefix"; then PATH=$bubblewrap_prefix/bin:$PATH; fi
}

# Checked at every launch: it takes milliseconds, and the host's policy can change.
require_user_namespaces() {
  local refusal
  refusal=$(bwrap --unshare-user --unshare-pid --as-pid-1 --unshare-net --ro-bind / / \
    --proc /proc true 2>&1 </dev/null) && return
  fail 'The sandbox needs user namespaces, and this host does not allow them.' "  $refusal" \
    "$(user_namespace_advice "$(readlink -f "$(type -P bwrap)")")"
}

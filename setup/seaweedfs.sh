# SeaweedFS, the S3-compatible store that `blobs.s3` is tested on. It comes only from conda-forge.

provide_seaweedfs() {
  local prefix
  prefix=$(cache_folder seaweedfs seaweedfs=4.18)
  comes_from_conda "$prefix" || return 0
  cache_step 'Installing SeaweedFS to test against' "$prefix" conda_create seaweedfs=4.18
  export BX_SEAWEEDFS=$prefix/bin/weed
}

# A small open model, for `--model local`.

readonly model_repository=HuggingFaceTB/SmolLM3-3B
readonly model_revision=fcdab600285a1a9288ed2b08a38e2499bb9cca79 model_precision=Q4_K_M
readonly model_tools=(gguf==0.19.0 huggingface_hub==2.8.0)
model_folder=$(cache_folder model "$model_revision" "$model_precision")

can_provide_local_model() {
  true
}

provide_local_model() {
  if [[ -n ${BX_LOCAL_MODEL:-} ]]; then
    [[ -f $BX_LOCAL_MODEL ]] || fail "BX_LOCAL_MODEL names $BX_LOCAL_MODEL, which is not a file."
    return
  fi
  cache_step "Downloading $model_repository (6.2 GB) and shrinking it to 1.9 GB" \
    "$model_folder" create_model
  export BX_LOCAL_MODEL=$model_folder/${model_repository#*/}-$model_precision.gguf
}

create_model() {
  # The download is kept apart until the end, so that an interrupted one is resumed.
  local scratch=$1/scratch download=$cache/model-download
  mkdir -p "$scratch"
  "$BX_PYTHON" -I -m venv "$scratch/venv"
  pip_install "$scratch/venv" "${model_tools[@]}"
  "$scratch/venv/bin/python" -I "$root/setup/needs/weights_to_gguf.py" \
    "$model_repository" "$model_revision" "$download" "$scratch/whole.gguf"
  llama-quantize "$scratch/whole.gguf" "$1/${model_repository#*/}-$model_precision.gguf" \
    "$model_precision"
  rm -rf "$scratch" "$download"
}

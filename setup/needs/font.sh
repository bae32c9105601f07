# One font with Chinese, Japanese and Korean glyphs, for charts. Optional without conda.

readonly font_package=font-ttf-noto-cjk font_tool=uharfbuzz==0.57.0
readonly font_name=NotoSansCJKsc-Regular.ttf
font_folder=$(cache_folder font "$font_package" "$font_tool")

can_provide_font() {
  true
}

has_font() {
  [[ -n ${BX_FONT:-} ]] || comes_from_conda "$font_folder" || system_font >/dev/null
}

provide_font() {
  if [[ -n ${BX_FONT:-} ]]; then
    [[ -f $BX_FONT ]] || fail "BX_FONT names $BX_FONT, which is not a file."
  elif comes_from_conda "$font_folder"; then
    [[ -n ${BX_PYTHON:-} ]] || fail 'The font cannot be installed without Python.'
    cache_step 'Installing a font for Chinese, Japanese and Korean' "$font_folder" create_font
    export BX_FONT=$font_folder/$font_name
  elif has_font; then
    BX_FONT=$(system_font)
    export BX_FONT
  fi
}

system_font() {
  local font
  for font in /usr/share/fonts/{opentype/noto,*noto*}/NotoSansCJK-Regular.ttc; do
    if [[ -f $font ]]; then
      echo "$font"
      return
    fi
  done
  return 1
}

create_font() {
  local scratch=$1/scratch
  mkdir -p "$scratch"
  conda_create "$scratch/noto" "$font_package"
  "$BX_PYTHON" -I -m venv "$scratch/venv"
  pip_install "$scratch/venv" "$font_tool"
  "$scratch/venv/bin/python" -I "$root/setup/needs/regular_weight.py" \
    "$scratch/noto/fonts/NotoSansCJKsc-VF.ttf" "$1/$font_name"
  # The package has nine more fonts, of 35 MB each.
  rm -rf "$scratch"
  conda_forget "$font_package"
}

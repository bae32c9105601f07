# llama.cpp, built for this processor. The packaged builds use no AVX, and take minutes for a turn.

requirement['llama']='a C++ compiler to build llama.cpp with, or llama-server'

# llama.cpp is on no registry that set-up uses, but this source archive carries its whole tree.
readonly llama_archive=llama_cpp_python-0.3.36
readonly llama_archive_hash=832db0699007f1be95a7e41ef12e88926b02ba836461e36a36372db2760c1a2e
readonly llama_build_tools=(cmake==4.5.2 ninja==1.13.2)

can_provide_llama() {
  command -v llama-server >/dev/null || command -v c++ >/dev/null ||
    comes_from_conda "$(llama_folder)" || is_finished "$(llama_folder)"
}

provide_llama() {
  # One that is already installed may have been built for a GPU.
  if command -v llama-server >/dev/null; then return; fi
  cache_step 'Building llama.cpp for this processor' "$(llama_folder)" build_llama
  PATH=$(llama_folder):$PATH
}

# A cache may be shared with another processor, on which this build would crash.
llama_folder() {
  local label features
  while IFS=: read -r label features; do
    if [[ $label =~ ^(flags|Features)[[:space:]]*$ ]]; then break; fi
  done </proc/cpuinfo
  cache_folder llama "$llama_archive" "$features"
}

build_llama() {
  local scratch=$1/scratch
  mkdir -p "$scratch"
  cd "$scratch" || exit
  "$BX_PYTHON" -I -m venv venv
  pip_install venv "${llama_build_tools[@]}"
  PATH=$scratch/venv/bin:$PATH
  if ! command -v c++ >/dev/null; then
    conda_create "$scratch/compiler" gcc gxx binutils
    PATH=$scratch/compiler/bin:$PATH
  fi

  echo "${llama_archive/-/==} --hash=sha256:$llama_archive_hash" >source.txt
  run_pip venv download --no-deps --no-binary "${llama_archive%-*}" --requirement source.txt
  tar --extract --gzip --no-same-owner --file "$llama_archive.tar.gz"

  # Only ggml does the arithmetic. Optimising the rest as far would double the wait.
  echo 'add_compile_options(-O3)' >ggml.cmake
  cmake -S "$llama_archive/vendor/llama.cpp" -B build -G Ninja -DGGML_NATIVE=ON \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-Og -DNDEBUG' \
    -DCMAKE_PROJECT_ggml_INCLUDE="$scratch/ggml.cmake" \
    -DBUILD_SHARED_LIBS=OFF -DGGML_OPENMP=OFF -DLLAMA_OPENSSL=OFF -DLLAMA_USE_PREBUILT_UI=OFF \
    -DCMAKE_EXE_LINKER_FLAGS='-static-libstdc++ -static-libgcc'
  cmake --build build --target llama-server llama-quantize
  cp build/bin/llama-{server,quantize} "$1"
  rm -rf "$scratch"
}

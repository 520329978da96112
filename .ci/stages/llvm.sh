# shellcheck shell=bash disable=SC2154

# unpack_llvm_source FOLDER TAR_OPTIONS...: from Debian's source package of LLVM 19. The lists are
# kept apart, since the host's need not have source packages.
unpack_llvm_source() {
  local here=$work/llvm/apt
  local apt=(apt-get -qq -o "Dir::Etc::SourceParts=$here/parts" -o Dir::Etc::SourceList=/dev/null
    -o "Dir::State::Lists=$here/lists" -o "Dir::Cache=$here" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$here"/{lists/partial,parts} "$1"
  if ! compgen -G "$here/*.orig.tar.xz" >/dev/null; then
    sed 's/^Types:.*/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$here/parts/src.sources"
    "${apt[@]}" update
    (cd "$here" && "${apt[@]}" source --tar-only --download-only llvm-toolchain-19 >/dev/null)
  fi
  tar -xf "$here"/*.orig.tar.xz -C "$1" --strip-components=1 --wildcards \
    --no-wildcards-match-slash "${@:2}"
}

replay() { "$work/venv/bin/python" -B tests/llvm/real/replay.py "$1" "$shared/mlgo/models/$2" "${@:3}"; }

# check_plugin CLANG
check_plugin() {
  local plugin=$work/llvm/$1.so
  "$work/release/inlay" plugin "$shared/mlgo/models/inliner" --clang "$1" --output "$plugin" >/dev/null
  "$work/venv/bin/python" -B tests/llvm/real/same_objects.py "$1" "$plugin" "$shared/mlgo" \
    tests/llvm/real/sample.{c,cpp}
}

check_plugin_with_selectors() {
  local here=$work/llvm models=$shared/mlgo/models
  "$work/release/inlay" plugin "$models/inliner" --clang clang-19 --output "$here/two.so" \
    --isa portable --selector size --selector "mock=$models/inliner_mock" >/dev/null
  local plain=(clang-19 -Oz -c tests/llvm/real/sample.cpp)
  local plugged=("${plain[@]}" "-fpass-plugin=$here/two.so" -mllvm)
  "${plain[@]}" -o "$here/plain.o"
  "${plugged[@]}" -ml-inliner-model-selector=mock -o "$here/mock.o"
  (($(wc -c <"$here/mock.o") > $(wc -c <"$here/plain.o"))) # The mock inlines everything.
  "${plugged[@]}" -ml-inliner-model-selector=mock -o "$here/skipped.o" \
    -mllvm -ml-inliner-skip-policy=if-caller-not-cold
  cmp "$here/plain.o" "$here/skipped.o"
  { ! "${plugged[@]}" -ml-inliner-model-selector=other -o "$here/other.o" 2>&1; } |
    grep 'none of: size, mock'
}

# generate_class POLICY CLASS OPTIONS...: with the flags that LLVM's build passes.
generate_class() {
  "$work/release/inlay" aot_compile_cpu --multithreading false --dir "$shared/mlgo/models/$1" \
    --tag_set serve --signature_def_key action --output_prefix "$work/llvm/classes/${2##*:}" \
    --cpp_class "$2" --target_triple "$(llvm-config-22 --host-target)" "${@:3}"
}

generate_classes() {
  generate_class inliner llvm::InlinerSizeModel
  generate_class regalloc_evict llvm::RegAllocEvictModel
  generate_class regalloc_evict_mock EvictMock --isa portable
  generate_class inliner/model.tflite Combined --isa portable --selector size \
    --selector "mock=$shared/mlgo/models/inliner_mock"
}

# check_release_mode VERSION: with LLVM's assertions on.
check_release_mode() {
  local classes=$work/llvm/classes program=$work/llvm/release-$1 llvm=/usr/lib/llvm-$1
  clang++-22 -std=c++17 -Wall -Wextra -Werror -isystem "$llvm/include" -I"$classes" \
    tests/llvm/real/replay.cpp "$classes"/*.o "$llvm/lib/libLLVM.so" -o "$program"
  replay "$program" inliner --release InlinerSizeModel
  replay "$program" regalloc_evict --release RegAllocEvictModel
  replay "$program" regalloc_evict_mock --release EvictMock \
    --also "$shared/mlgo/models/regalloc_evict"
  (($1 >= 19)) || return 0
  replay "$program" inliner --release size
  replay "$program" inliner_mock --release mock
}

check_development_mode() {
  local here=$work/llvm/development
  cmake -S tests/llvm/real/development -B "$here" --log-level=WARNING \
    -DCMAKE_CXX_COMPILER=clang++-22 -DLLVM_SOURCE="$work/llvm/some/llvm" \
    -DLLVM_PREFIX=/usr/lib/llvm-19 -Dtensorflow-lite_DIR="$work/release/llvm/tflite"
  cmake --build "$here" >/dev/null
  for policy in inliner{,_collect,_mock} regalloc_evict{,_mock}; do
    replay "$here/replay" "$policy"
  done
}

# Inlay under LLVM's own code, against recorded decisions and LiteRT.
stage_llvm() {
  need xz-utils
  unpack_llvm_source "$work/llvm/some" '*/llvm/lib/Analysis' &
  local unpacking=$!
  need clang-22 llvm-{14,19,22}-dev
  need_python numpy ai-edge-litert==2.4.1
  make configure-tests all BUILD="$work/release"
  cmake --build "$work/release" --parallel "$jobs" --target runner_replay

  check_plugin clang-22 &
  local plugin=$!
  generate_classes
  check_release_mode 14
  check_release_mode 22
  wait "$unpacking"
  check_development_mode
  "$work/venv/bin/python" -B tests/runner/check_with_llvm.py "$work/release" \
    "$work/llvm/some/llvm/lib/Analysis/models/log_reader.py" "$shared/mlgo"
  wait "$plugin"
}

tidy_cxx() {
  local here=$work/llvm/tidy tflite=integrations/llvm/tflite
  "$work/release/inlay" aot_compile_cpu --dir "$shared/mlgo/models/inliner_mock" --isa portable \
    --cpp_class inlay::InlinerSizeModel --output_prefix "$here/policy"
  clang-tidy-19 --quiet --header-filter="$tflite" integrations/llvm/plugin.cpp \
    tests/llvm/real/replay.cpp "$tflite"/tensorflow/lite/{model,logger,kernels/register}.h -- \
    -x c++ -std=c++17 -Wall -Wextra -DLLVM_HAVE_TFLITE -I"$here" -I"$tflite" -Iinclude \
    -isystem /usr/lib/llvm-19/include
}

# Too slow for every run: `bash .ci/run llvm_build`. LLVM's own build takes both stand-ins from an
# installed inlay, generates the models, and compiles the sources that use them. The plugin is also
# tried in clang 19, and the C++ goes through clang-tidy.
stage_llvm_build() {
  need clang{,-tidy}-19 llvm-19-dev ninja-build python3 xz-utils
  need_python numpy ai-edge-litert==2.4.1
  make BUILD="$work/release"
  local here=$work/llvm/build models
  models=$(realpath "$shared/mlgo/models")
  cmake --install "$work/release" --prefix "$work/llvm/installed" >/dev/null
  [[ -d $work/llvm/all ]] ||
    unpack_llvm_source "$work/llvm/all" --exclude='*/llvm/test' '*/llvm' '*/cmake' '*/third-party'
  cmake -G Ninja -S "$work/llvm/all/llvm" -B "$here" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DLLVM_TARGETS_TO_BUILD= \
    -DLLVM_INCLUDE_{TESTS,DOCS,EXAMPLES,BENCHMARKS}=OFF \
    -DTENSORFLOW_AOT_PATH="$work/llvm/installed/lib/inlay/llvm/aot" \
    -DLLVM_INLINER_MODEL_PATH="$models/inliner" -DLLVM_RAEVICT_MODEL_PATH="$models/regalloc_evict" \
    -DLLVM_HAVE_TFLITE=ON -Dtensorflow-lite_DIR="$work/llvm/installed/lib/inlay/llvm/tflite"
  ninja -C "$here" tf_xla_runtime
  # Ninja would build much of LLVM first, so each rule runs alone, with Debian's generated headers.
  for target in lib/Analysis/InlinerSizeModel.o lib/CodeGen/RegAllocEvictModel.o \
    lib/Analysis/CMakeFiles/LLVMAnalysis.dir/{MLInlineAdvisor,TFLiteUtils}.cpp.o \
    lib/CodeGen/CMakeFiles/LLVMCodeGen.dir/MLRegAllocEvictAdvisor.cpp.o; do
    (cd "$here" && mkdir -p "${target%/*}" &&
      ninja -t commands -s "$target" | CPATH=/usr/lib/llvm-19/include sh -e && wc -c "$target")
  done
  check_plugin clang-19
  check_plugin_with_selectors
  tidy_cxx
}

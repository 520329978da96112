# shellcheck shell=bash disable=SC2154

# The tests that skip themselves without clang or Open MPI. Then a real policy over the pipes,
# against the plugin that the stage `llvm` has built.
stage_tune() {
  need clang-19 clang-22 openmpi-bin
  if [[ ! -v is_whole_run ]]; then # Otherwise `release` has run them with all that installed.
    CTEST_FLAGS="--tests-regex '^tune_|ranks'" make_test release
  fi

  local here=$work/tune policy=$shared/mlgo/models/inliner plugin=$work/llvm/clang-22.so
  local compile=(clang-22 -Oz -c tests/llvm/real/sample.c)
  mkdir -p "$here" "$work/llvm"
  [[ -f $plugin ]] || { need llvm-22-dev && check_plugin clang-22; }
  "${compile[@]}" "-fpass-plugin=$plugin" -o "$here/plugged.o"
  "$work/release/inlay" cc --inliner "$policy" -- "${compile[@]}" -o "$here/piped.o"
  cmp "$here/plugged.o" "$here/piped.o"
}

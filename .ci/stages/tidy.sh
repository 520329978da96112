# shellcheck shell=bash disable=SC2154

# This also holds the code to clang's warnings. Each vector kernel is checked as portable C, and
# then all together for AVX2, since reading the intrinsics' headers takes ten times as long as one.
stage_tidy() {
  need git clang-tidy-19 jq
  make configure-tests BUILD="$work/tidy" CMAKE_FLAGS=-DINLAY_SEPARATE_KERNELS=ON
  mkdir -p "$work/tidy/once"
  jq '(map(select(.command | test("KERNEL_FOR_(?!PORTABLE )|/(embedded|messages.pb-c)[.]c|/cache_models/") | not))
        | unique_by(.file))
      + (map(select(.command | test("KERNEL_FOR_AVX2 "))) | (.[1:] | map(" -include \(.file)") | add) as $others
        | .[:1] | map(.command += $others))' \
    "$work/tidy/compile_commands.json" >"$work/tidy/once/compile_commands.json"
  jq -r 'unique_by(.file)[].file' "$work/tidy/once/compile_commands.json" |
    xargs -P "$jobs" -n 4 clang-tidy-19 --quiet -p "$work/tidy/once" 2>&1 |
    sed '/^[0-9]* warnings\? generated/d'
}

# shellcheck shell=bash disable=SC2154

# This also holds the code to clang's warnings. A vector kernel is checked for AVX2 only.
stage_tidy() {
  need git clang-tidy-19 jq
  make configure-tests BUILD="$work/tidy"
  mkdir -p "$work/tidy/once"
  jq 'map(select(.command | test("KERNEL_FOR_(?!AVX2 )|/(embedded|messages.pb-c)[.]c|/cache_models/") | not)) | unique_by(.file)' \
    "$work/tidy/compile_commands.json" >"$work/tidy/once/compile_commands.json"
  jq -r '.[].file' "$work/tidy/once/compile_commands.json" |
    xargs -P "$jobs" -n 4 clang-tidy-19 --quiet -p "$work/tidy/once" 2>&1 |
    sed '/^[0-9]* warnings\? generated/d'
}

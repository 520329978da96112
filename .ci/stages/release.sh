# shellcheck shell=bash disable=SC2154

stage_release() {
  local flags=
  # The wide twins stand in for AVX-512 on hosts that lack it.
  [[ $(host_instruction_sets) != *avx512* ]] || flags='-E _test_wide'
  CTEST_FLAGS=$flags make_test release
  make demo BUILD="$work/release"
}

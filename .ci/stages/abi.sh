# shellcheck shell=bash disable=SC2154

# Programs that are already built keep working. Then the check is shown some real breaks.
stage_abi() {
  need clang-19 python3
  make abi BUILD="$work/release"
  tests/abi/mutations.sh "$work/release"
}

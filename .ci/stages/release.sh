# shellcheck shell=bash disable=SC2154

stage_release() {
  need valgrind
  make_test release
  make demo BUILD="$work/release"
}

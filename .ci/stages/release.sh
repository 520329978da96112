# shellcheck shell=bash disable=SC2154

stage_release() {
  make_test release
  make demo BUILD="$work/release"
}

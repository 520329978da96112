# shellcheck shell=bash disable=SC2154

# The ways in which another project gets inlay, each tried outside the checkout.
stage_package() {
  need dpkg-dev file
  make BUILD="$work/release"
  tests/package/check.sh "$work/release"
}

# shellcheck shell=bash disable=SC2154

# Unpacks Debian's arm64 packages into $work/arm64, which leaves the host's package lists alone.
unpack_for_arm64() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State::Lists=$work/apt" -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$work/apt/partial"
  "${apt[@]}" update
  (cd "$work/apt" && "${apt[@]}" download "$@")
  for package in "$work"/apt/*.deb; do dpkg-deb --extract "$package" "$work/arm64"; done
}

stage_neon() {
  need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ninja-build
  [[ -d $work/arm64 ]] || unpack_for_arm64 libcmocka0 libcmocka-dev
  CMAKE_C_COMPILER_LAUNCHER='' CMAKE_GENERATOR=Ninja INLAY_TEST_ISA=neon \
    PKG_CONFIG_SYSROOT_DIR=$work/arm64 \
    PKG_CONFIG_LIBDIR=$work/arm64/usr/lib/aarch64-linux-gnu/pkgconfig \
    make_test neon -DINLAY_MINIMAL=ON -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF \
    --toolchain cmake/aarch64-linux-gnu.cmake
  INLAY_TEST_ISA=neondot ctest --test-dir "$work/neon" --output-on-failure -R quantized_product
}

# shellcheck shell=bash disable=SC2154

# The tests that use threads under ThreadSanitizer, and the corpus under every executor. Having
# only the portable kernels keeps the build short.
stage_threads() {
  local tests=(cancel_test delegate_test executor_test observer_test session_test matmul_test)
  need ninja-build
  CMAKE_GENERATOR=Ninja make configure-tests BUILD="$work/threads" \
    CMAKE_FLAGS="-DINLAY_MINIMAL=ON -DINLAY_SANITIZE=thread -DCMAKE_BUILD_TYPE=Debug -DINLAY_ISAS=portable"
  cmake --build "$work/threads" --parallel "$jobs" --target "${tests[@]}"
  # The sanitizer's own memory layout fails where addresses are very random.
  INLAY_TEST_THREADS=4 TSAN_OPTIONS="halt_on_error=1 die_after_fork=0" \
    setarch --addr-no-randomize ctest --test-dir "$work/threads" --parallel "$jobs" \
    --output-on-failure -R "^($(IFS='|' && echo "${tests[*]}"))$"

  make configure-tests BUILD="$work/release"
  cmake --build "$work/release" --parallel "$jobs" --target same_bits_on_threads
  "$work/release/tests/threads/same_bits_on_threads" "$shared"/corpus/{ops,real}/* "$shared"/mlgo/models/*
}

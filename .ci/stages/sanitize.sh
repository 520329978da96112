# shellcheck shell=bash disable=SC2154

# A debug build also verifies the graph between passes. Without __OPTIMIZE__ the kernels do not
# force inlining and unrolling, which with sanitizers would take minutes to compile.
# Two tests spend their time in the C compiler, and others run generated C under the sanitizers.
stage_sanitize() {
  export ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=12 # Far fewer fresh pages.
  CTEST_FLAGS="-E 'compile_(output|same_bits)'" make_test sanitize -DCMAKE_BUILD_TYPE=Debug \
    -DINLAY_SANITIZE=address,undefined \
    -DINLAY_ISAS="$(host_instruction_sets | grep -v 'vnni\|dot' | paste -sd,)" \
    -DCMAKE_C_FLAGS_DEBUG="'-O1 -U__OPTIMIZE__ -fno-var-tracking -fno-omit-frame-pointer'"
  score_all sanitize
}

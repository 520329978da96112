#!/bin/sh
# fuzz.sh BUILD SECONDS [TARGET...]: builds the fuzzers under BUILD/fuzz, and runs each in turn.
# BUILD holds the tests, already built, whose models are the seeds. `make fuzz` calls this.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$1" && pwd) seconds=$2
shift 2
targets=${*:-$(ls "$here/inputs")}
work=$build/fuzz

cmake -S "$here/../.." -B "$work" --log-level=WARNING -DCMAKE_C_COMPILER=clang-19 \
  -DINLAY_TESTS=ON -DINLAY_SANITIZE=address,undefined -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_C_FLAGS_DEBUG='-O1 -U__OPTIMIZE__ -fno-omit-frame-pointer -fsanitize=fuzzer-no-link'
cmake --build "$work" --parallel "$(getconf _NPROCESSORS_ONLN)" --target fuzzers

if [ ! -d "$work/seeds" ]; then
  mkdir -p "$work/draft/tflite" "$work/draft/savedmodel" "$work/draft/checkpoint_index"
  INLAY_FUZZ_SEEDS=$work/draft INLAY_TEST_ISA=portable ctest --test-dir "$build" --exclude-regex \
    '_wide$|^(cli|compile|fuzz|llvm|runner|train|tune|writer)_'
  grep -la variables.data "$work"/draft/savedmodel/* | xargs -I{} cp {} "$work/draft/checkpoint_index"
  mv "$work/draft" "$work/seeds"
fi

# Counting how often each edge is taken would triple the corpus of models, and spread the time thin.
status=0
for target in $targets; do
  mkdir -p "$work/seeds/$target" "$work/corpus/$target" "$work/found/$target"
  echo "== $target, into $work/$target.log"
  UBSAN_OPTIONS=print_stacktrace=1 "$work/tests/fuzz/fuzz_$target" \
    "$work/corpus/$target" "$work/seeds/$target" "$here/inputs/$target" \
    -max_total_time="$seconds" -max_len=16384 -timeout=25 -close_fd_mask=3 \
    -use_counters=0 -entropic_scale_per_exec_time=1 \
    -artifact_prefix="$work/found/$target/" >"$work/$target.log" 2>&1 || status=1
  grep -aE 'DONE|^SUMMARY|Test unit written' "$work/$target.log" || tail "$work/$target.log"
done
exit $status

#!/bin/sh
# Run `make` first. BUILD and CC may be set.
#   threads.sh 1,2,4 MODEL...                 each executor's time on those counts of threads
#   threads.sh 1,2,4 --train BATCH MODEL...   the same for a classifier's training step
#   threads.sh 1,2,4                          the delay from a cancel until the run returns
#   threads.sh 1,2,4 --cancel MODEL           the same in a model whose int32 inputs count turns
set -eu
root=$(dirname "$0")/..
build=${BUILD:-$root/build}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

"${CC:-cc}" -O1 -I"$root/include" -I"$root/tests" "$root/bench/threads.c" "$root"/tests/support/*.c \
  "$build/libinlay.a" -ljansson -lprotobuf-c -lpthread -ldl -lm -o "$scratch/threads"
"$scratch/threads" "$@"

#!/bin/sh
# Times a model alone and through a runner, on inputs of zeros. Run `make` first.
# usage: runner_overhead.sh [MODEL DECISION]      BUILD and CC may be set.
set -eu
root=$(dirname "$0")/..
build=${BUILD:-$root/build} model=${1:-$root/examples/cache/eviction.tflite} decision=${2:-wait}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

"$build/inlay" compile "$model" --name m --output "$scratch"
"${CC:-cc}" -O2 -march=native -I"$root/include" -I"$scratch" "$root/bench/runner_overhead.c" \
  "$scratch/m.c" "$build/libinlay.a" -ljansson -lprotobuf-c -lpthread -ldl -lm -o "$scratch/overhead"
"$scratch/overhead" "$model" "$decision"

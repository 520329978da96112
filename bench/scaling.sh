#!/bin/sh
# Prints the CPU seconds that each stage takes on large graphs of many kinds, and in brackets how
# many times as long that is as on small ones. Run `make` first. BUILD and CC may be set.
#   scaling.sh [GRAPH_PATTERN [STAGE_PATTERN [SMALL LARGE]]]     '*' '*' 10000 100000 by default
set -eu
root=$(dirname "$0")/..
build=${BUILD:-$root/build}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
mkdir "$scratch/small" "$scratch/large"

"${CC:-cc}" -O1 -I"$root/include" -I"$root/tests" "$root"/bench/scaling/*.c \
  "$root"/tests/support/*.c "$build/libinlay.a" -ljansson -lprotobuf-c -lpthread -ldl -lm \
  -o "$scratch/scaling"
"$scratch/scaling" "$build/inlay" "$scratch" "${1:-*}" "${2:-*}" "${3:-10000}" "${4:-100000}"

#!/bin/sh
# The examples of a custom op and of a delegate give the right numbers.
set -eu
generator=$1 custom_op=$2 accelerator=$3
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

"$generator"
"$custom_op" cube.tflite >got
printf '%s\n' 1 2 9 | diff - got
"$accelerator" chain.tflite >got
printf '%s\n' "SQUARE: inlay" "NEG: toy" "ABS: toy" "MUL: inlay" "SQRT: toy" 0 2 4 \
  "2 uploads, 2 downloads" | diff - got

#!/bin/sh
# embed.c decides sensibly, with the model that ships and with one that the generator writes now.
set -eu
embed=$1 generator=$2 examples=$3
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

printf '%s\n' "a getter in a hot loop: inline" "a large error handler: keep the call" >"$scratch/want"
"$generator" "$scratch/new.tflite"
for model in "$examples/inlining.tflite" "$scratch/new.tflite"; do
  "$embed" "$model" >"$scratch/got"
  diff "$scratch/want" "$scratch/got"
done

status=0
"$embed" "$scratch/absent.tflite" 2>"$scratch/error" || status=$?
[ "$status" = 1 ]
grep -q absent.tflite "$scratch/error"

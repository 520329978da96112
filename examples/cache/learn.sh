#!/bin/sh
# Teaches the cache a policy, with no Python: log, new, train, compile.
#
#   examples/cache/learn.sh [FOLDER]
#
# FOLDER gets eviction.tflite, and the same as eviction.h and eviction.c. INLAY and CACHE_DEV name
# the two programs, if they are not in build/.
set -eu
build=$(dirname "$0")/../../build
inlay=${INLAY:-$build/inlay} cache_dev=${CACHE_DEV:-$build/examples/cache/cache_dev}
folder=${1:-$build/cache-policy}
if ! command -v "$cache_dev" >/dev/null; then
  echo "$cache_dev is missing; run: make && cmake --build build --target cache_dev" >&2
  exit 1
fi
mkdir -p "$folder"

echo "Logging the oracle's answers for the entries that LRU meets:"
"$cache_dev" --seed 2 --log "$folder/lessons.log" --teach
"$inlay" log "$folder/lessons.log" --output "$folder/lessons.npz"

# The features become the inputs, and "wait" the output and its label.
"$inlay" new auto,16,1 --data "$folder/lessons.npz" --result wait --output "$folder/untrained.tflite"
"$inlay" train "$folder/untrained.tflite" --data "$folder/lessons.npz" --epochs 2 --batch-size 256 \
  --learning-rate 0.05 --schedule cosine --validation-split 0.1 --output "$folder/eviction.tflite"
"$inlay" compile "$folder/eviction.tflite" --name eviction --output "$folder"

echo "On traffic that it has not seen:"
"$cache_dev" --model "$folder/eviction.tflite"

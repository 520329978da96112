#!/bin/sh
# The shared library exports exactly what the headers declare, and every global symbol of the static
# library starts with inlay_, so that neither can clash with a host's names.
set -eu
nm=$1 shared=$2 static=$3
shift 3

defined() { "$nm" --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort -u; }

declared=$(sed -n 's/^INLAY_API [^(]*\(inlay_[a-z0-9_]*\)(.*/\1/p' "$@" | sort -u)
exported=$(defined --dynamic "$shared")
globals=$(defined --extern-only "$static")
[ -n "$declared" ] || { echo "found no declarations in $*"; exit 1; }

faults=$(
  printf '%s\n%s\n' "$declared" "$exported" | sort | uniq -u | sed 's/^/declared or exported, not both: /'
  echo "$globals" | sed -n '/^inlay_/!s/^/global without the prefix: /p'
)
[ -z "$faults" ] || { echo "$faults"; exit 1; }

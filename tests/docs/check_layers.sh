#!/bin/sh
# Fails if an include goes against the order of folders that docs/architecture.md states.
# Usage: check_layers.sh ROOT
set -eu
cd "$1"
find src cli -name '*.[ch]' -exec awk '
  function folder_of(path) { sub(/\/[^\/]*$/, "", path); return path }
  function complain(text) { print FILENAME ":" FNR ": " text; failed = 1 }

  FILENAME ~ /\.md$/ {
    if (/^```/) listing = $0 == "```layers"
    else for (i = 1; listing && i <= NF; i++)
      if ($i ~ /:$/) top = substr($i, 1, length($i) - 1)
      else layer[$i == "." ? top : top "/" $i] = ++layers
    next
  }
  FNR == 1 {
    here = folder_of(FILENAME)
    top = substr(here, 1, index(here "/", "/") - 1)
    if (!(here in layer)) complain("give " here " a place among the layers of docs/architecture.md")
  }
  /^# *include "/ && here in layer {
    split($0, quoted, "\"")
    if (quoted[2] ~ /\.\./) complain("name " quoted[2] " from " top "/")
    # A bare name in cli/ is a file beside the commands. In src/ it is generated.
    there = folder_of(top "/" quoted[2])
    if (there in layer && layer[there] > layer[here])
      complain(here " includes " quoted[2] ", of a later layer; see docs/architecture.md")
  }
  END { exit failed }
' docs/architecture.md {} +

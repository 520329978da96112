#!/bin/sh
# build_examples.sh FOLDER FLAGS...: builds every C example in README.md and docs/*.md, in FOLDER.
# A block with a main() is built as it stands. In any other, #include lines and static functions
# stay outside and the rest goes into a function, after context/all.h and any context/PAGE.h.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd) folder=$1
shift
rm -rf "$folder"
mkdir -p "$folder"

awk -v folder="$folder" -v context="$root/tests/docs/context" '
  function finish(    page, file) {
    page = FILENAME
    gsub(/.*\/|[.]md$/, "", page)
    file = folder "/" page "_" FNR ".c"
    if (whole ~ /int main\(/) {
      printf "#line %d \"%s\"\n%s", first, FILENAME, whole > file
    } else {
      print "#include \"" context "/all.h\"" > file
      if (system("test -f \"" context "/" page ".h\"") == 0)
        print "#include \"" context "/" page ".h\"" > file
      print outside "int main(void) {\n" inside "}" > file
    }
    close(file)
  }
  /^ *```c$/ { first = FNR + 1; whole = outside = inside = ""; next }
  first && /^ *```/ { finish(); first = 0 }
  !first { next }
  { whole = whole $0 "\n"; line = "#line " FNR " \"" FILENAME "\"\n" $0 "\n" }
  /^static .*\) \{$/ { in_function = 1 }
  in_function || /^#include/ { outside = outside line; if (/^}/) in_function = 0; next }
  { inside = inside line }
' "$root/README.md" "$root"/docs/*.md

for source in "$folder"/*.c; do
  cc -std=c11 -Wall -Wextra -Wpedantic -Werror -Wno-unused -Wno-unused-parameter "$source" "$@" \
    -o "${source%.c}"
done
echo "built $(find "$folder" -name '*.c' | wc -l) examples"

#!/usr/bin/env bash
# check.sh BUILD: runs a model through each way of installing a finished build, outside the checkout.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd) build=$(realpath "$1")
here=$(mktemp -d)
trap 'rm -rf "$here"' EXIT
trap 'echo "$0: line $LINENO failed" >&2' ERR
set -E
cd "$here"
mkdir host
cp "$root"/tests/package/host/* "$root"/examples/{embed.c,compiled/decide.c,inlining.{tflite,csv}} host

same() { diff <(echo "$1") <(echo "$2"); }

decides() {
  same "$("$1" host/inlining.tflite)" \
    $'a getter in a hot loop: inline\na large error handler: keep the call'
}

needs_libinlay() { objdump -p "$1" | sed -n 's/ *NEEDED *\(libinlay\)/\1/p'; }

# build_host FOLDER CMAKE_FLAGS...
build_host() {
  cmake -S host -B "$@" --log-level=WARNING -Werror=dev
  cmake --build "$1" --parallel "$(nproc)" >"$1.log" || { cat "$1.log" && false; }
  for program in "$1"/embed{,_inlay,_shared,_static}; do decides "$program"; done
  "$1/tflite" host/inlining.tflite
  same "$(needs_libinlay "$1/embed_shared")" libinlay.so.0
  same "$(needs_libinlay "$1/embed_static")" ''
}

# with_pkg_config PREFIX OPTIONS...
with_pkg_config() {
  PKG_CONFIG_LIBDIR=$(dirname "$(find "$1" -name inlay.pc)") pkg-config "${@:2}"
}

check_pkg_config() {
  local libdir flags
  libdir=$(with_pkg_config "$1" --variable=libdir inlay)
  read -ra flags < <(with_pkg_config "$1" --cflags --libs inlay)
  cc host/embed.c "${flags[@]}" -o shared
  LD_LIBRARY_PATH=$libdir decides ./shared
  read -ra flags < <(with_pkg_config "$1" --cflags --libs --static inlay)
  cc -static host/embed.c "${flags[@]}" -o static
  decides ./static
  read -ra flags < <(with_pkg_config "$1" --libs inlay-tflite)
  cc host/tflite.c "${flags[@]}" -o tflite
  ./tflite host/inlining.tflite
  [[ ! -e $libdir/libtensorflowlite_c.so ]]
  same "inlay $(with_pkg_config "$1" --modversion inlay)" "$("$1/bin/inlay" --version)"
}

# offered WORDS...: what bash offers for the last of them.
offered() {
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  _inlay
  echo "${COMPREPLY[*]}"
}

check_manual() {
  # shellcheck source=/dev/null
  source moved/share/bash-completion/completions/inlay
  same "$(offered inlay co)" 'compile convert'
  same "$(offered inlay tune e)" evaluate
  same "$(offered inlay tune search build --sec)" --seconds
  same "$(offered inlay run model.tflite --executor '')" 'linear dataflow parallel'
  same "$(offered inlay train --loss = s)" sparse
  for option in $(moved/bin/inlay train --help | grep -o '^  --[^ ]*'); do
    grep -qF -- "${option//-/\\-}" moved/share/man/man1/inlay.1
    grep -qF -- "$option" moved/share/zsh/site-functions/_inlay
    grep -qF -- "-l ${option#--} " moved/share/fish/vendor_completions.d/inlay.fish
  done
}

check_docs() {
  moved/bin/inlay compile host/inlining.tflite --name policy --isa portable --output policy
  cc -c policy/policy.c -o policy.o
  # The page on architecture uses the library's inner headers.
  local flags
  read -ra flags < <(with_pkg_config moved --cflags --libs --static inlay)
  "$root/tests/docs/build_examples.sh" examples -Ipolicy policy.o -I"$root/src" \
    "${flags[@]/#-linlay/-l:libinlay.a}"
}

echo '-- The CMake package and pkg-config, after a move'
cmake --install "$build" --prefix "$here/installed" >/dev/null
mv installed moved
same "$(grep -rIlF -e "$root" -e "$build" -e "$here" moved || true)" ''
build_host found -DCMAKE_PREFIX_PATH="$here/moved"
check_pkg_config "$here/moved"

echo '-- The manual, completion, and the examples in the docs'
check_manual
check_docs

echo '-- The .deb'
cpack --config "$build/CPackConfig.cmake" -B packed -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip >/dev/null
dpkg-deb --extract packed/inlay_*.deb unpacked
depends=$(dpkg-deb --field packed/inlay_*.deb Depends)
for package in libc6 libcsv libjansson libprotobuf-c libzip; do [[ $depends == *$package* ]]; done
same "$(unpacked/usr/bin/inlay run host/inlining.tflite --inputs host/inlining.csv)" \
  "$("$build/inlay" run host/inlining.tflite --inputs host/inlining.csv)"
check_pkg_config "$here/unpacked/usr"
ls unpacked/usr/share/{man/man1/inlay.1.gz,zsh/vendor-completions/_inlay}

echo '-- FetchContent, which leaves the host as it was'
build_host fetched -DINLAY_SOURCE="$root"
grep -x 'CMAKE_BUILD_TYPE:STRING=' fetched/CMakeCache.txt
grep -x 'C_FLAGS = *' fetched/CMakeFiles/embed_static.dir/flags.make
ctest --test-dir fetched --show-only | grep 'Total Tests: 0'
cmake --install fetched --prefix hosted >/dev/null
same "$(find hosted -type f)" hosted/bin/embed
same "$(find fetched -name compile_commands.json -o -name 'CPack*' -o -name examples)" ''

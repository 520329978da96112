# shellcheck shell=bash disable=SC2154

# No wheel has the C API's headers, and Debian 12 has no package of them. This unpacks the one from
# Debian unstable, with package lists of its own, and installs nothing.
fetch_tflite_headers() {
  local folder=$1 mirror
  need debian-archive-keyring
  mirror=$(sed -n 's/^URIs: \(.*\/debian\)\/\?$/\1/p' /etc/apt/sources.list.d/*.sources 2>/dev/null | head -1 || true)
  mkdir -p "$folder/apt/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${mirror:-http://deb.debian.org/debian} sid main" \
    >"$folder/apt/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt" -o Acquire::Languages=none
    -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$folder/apt" && "${apt[@]}" download libtensorflow-lite-dev)
  dpkg-deb --extract "$folder"/apt/*.deb "$folder"
  rm -r "$folder/apt"
}

# The corpus through libtensorflowlite_c.so, and its tests built against TensorFlow's own headers.
stage_tflite_c_api() {
  local build=$work/release folder=$work/tflite_c_api test
  make configure-tests BUILD="$build"
  cmake --build "$build" --parallel "$jobs" --target inlay_tflite_c inlay_shared test_harness
  need_python numpy
  "$work/venv/bin/python" -B tests/tflite_c_api/corpus.py "$build/libtensorflowlite_c.so" \
    "$shared/tools" "$shared"/{corpus,cases/circle}

  [[ -d $folder/usr ]] || fetch_tflite_headers "$folder"
  for test in tests/tflite_c_api/*_test.c; do
    cc -Wall -Werror -DREAL_HEADERS -isystem "$folder/usr/include" -Iinclude -Iintegrations -Itests \
      "$test" tests/tflite_c_api/{client,layout}.c "$build"/tests/{libtest_harness,support/libtest_support}.a \
      -L"$build" -Wl,-rpath,"$build" -ltensorflowlite_c -linlay -lcmocka -lm -pthread -o "$folder/client"
    "$folder/client"
  done
}

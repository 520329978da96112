# shellcheck shell=bash disable=SC2154

# Flex ops and the TensorFlow delegate's tests, with the library out of TensorFlow's wheel.
stage_flex() {
  local folder=$work/libtensorflow
  make BUILD="$work/release"
  need unzip
  need_python numpy
  if [[ ! -d $folder/tensorflow ]]; then
    "$work/venv/bin/pip" download --quiet --disable-pip-version-check --no-deps --dest "$folder" \
      "tensorflow-cpu==2.22.*"
    unzip -qoj "$folder"/*.whl 'tensorflow/libtensorflow_*.so.2' -d "$folder/unpacking"
    rm "$folder"/*.whl
    mv "$folder/unpacking" "$folder/tensorflow"
  fi
  INLAY_TENSORFLOW=$folder/tensorflow "$work/venv/bin/python" "$shared/tools/score" \
    --build "$work/release" "$shared/cases/flex"
  cmake --build "$work/release" --target tensorflow_delegate_test
  INLAY_TEST_TENSORFLOW=$folder/tensorflow "$work/release/tests/tensorflow/tensorflow_delegate_test"
}

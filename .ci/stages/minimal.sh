# shellcheck shell=bash disable=SC2154

# The minimal library: its size, what it needs, and real models run and trained with that very file.
stage_minimal() {
  local library=$work/minimal/stripped/libinlay.so.0 most=600000 bytes needed
  cmake -S . -B "$work/minimal" --log-level=WARNING -DINLAY_MINIMAL=ON -DINLAY_WERROR=ON \
    -DCMAKE_C_COMPILER_LAUNCHER=
  cmake --build "$work/minimal" --parallel "$jobs" --target inlay_shared
  mkdir -p "${library%/*}"
  strip -o "$library" "$work/minimal/libinlay.so"
  bytes=$(wc -c <"$library")
  needed=$(objdump -p "$library" | awk '$1 == "NEEDED" { print $2 }' | sort | xargs)
  echo "$bytes bytes, of at most $most; needs $needed"
  ((bytes <= most))
  [[ $needed == "libc.so.6 libm.so.6" ]]

  make configure-tests BUILD="$work/release"
  cmake --build "$work/release" --parallel "$jobs" --target inlay_over_shared print_losses
  for isa in $(host_instruction_sets | grep -v avx512); do
    echo "-- $isa"
    LD_LIBRARY_PATH=${library%/*} score_all release/tests/minimal "--flag=--isa=$isa"
    local train=("$work/release/tests/minimal/print_losses" "$isa"
      "$shared"/corpus/real/tiny_{ic,vww}_f32/model.tflite
      "$shared"/cases/training/{cnn-maxpool-cce-sgd,mlp-cce-adam}/model.tflite)
    LD_LIBRARY_PATH=${library%/*} "${train[@]}" | tee "$work/minimal/losses"
    LD_LIBRARY_PATH=$work/release "${train[@]}" | diff - "$work/minimal/losses"
  done
}

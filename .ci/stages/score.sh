# shellcheck shell=bash disable=SC2154

host_instruction_sets() {
  echo portable
  grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo && echo avx2
  grep -qw avx512vl /proc/cpuinfo && grep -qw avx512bw /proc/cpuinfo && echo avx512
  grep -qw avx512_vnni /proc/cpuinfo && echo avx512vnni
  grep -qw asimd /proc/cpuinfo && echo neon
  grep -qw asimddp /proc/cpuinfo && echo neondot
  true
}

# score_all BUILD OPTIONS...
score_all() {
  need_python numpy
  "$work/venv/bin/python" "$shared/tools/score" --build "$work/$1" "${@:2}" \
    "$shared"/{corpus,cases/circle,mlgo/models}
}

# Real models against TensorFlow Lite's recorded answers.
stage_score() {
  make BUILD="$work/release"
  for isa in $(host_instruction_sets); do
    echo "-- $isa"
    score_all release "--flag=--isa=$isa"
  done
  echo "-- damaged copies"
  make configure-tests BUILD="$work/release"
  cmake --build "$work/release" --target damage_models
  "$work/release/tests/fuzz/damage_models" "$work/release/inlay" 1 2 \
    "$shared"/corpus/*/*/model.tflite "$shared"/cases/circle/*/model.circle
}

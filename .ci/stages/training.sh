# shellcheck shell=bash disable=SC2154

# Losses and first gradients against TensorFlow's recorded ones, and each export run in LiteRT.
stage_training() {
  need_python numpy ai-edge-litert==2.4.1
  make BUILD="$work/release"
  for isa in $(host_instruction_sets); do
    echo "-- $isa"
    "$work/venv/bin/python" "$shared/tools/score" --build "$work/release" "--flag=--isa=$isa" \
      "$shared/cases/training"
  done
}

# shellcheck shell=bash disable=SC2154

# LLVM's own test of its evaluator: ones give 80, and a row that is one short is an error.
check_ir2native() {
  local run=("$work/release/inlay" run "$shared/cases/savedmodel/real-llvm-ir2native/saved_model"
    --feed serving_default_input_1 --fetch StatefulPartitionedCall --csv)
  "${run[@]}" --input "[[$(seq 214 | sed 's/.*/1/' | paste -sd,)]]" | grep '^80[.]'
  if "${run[@]}" --input "[[$(seq 213 | paste -sd,)]]"; then return 1; fi
}

# SavedModels against TensorFlow's recorded answers, with no TensorFlow installed.
stage_savedmodel() {
  need_python numpy
  make BUILD="$work/release"
  local score=("$work/venv/bin/python" "$shared/tools/score" --build "$work/release" --saved-model
    "$shared"/{cases/savedmodel,mlgo/models})
  "${score[@]}"
  # Portable C builds in half the time, and the stage `compiled` has the other instruction sets.
  "${score[@]}" --compiled --flag=--isa=portable --at-least 85
  check_ir2native
}

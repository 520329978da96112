# shellcheck shell=bash disable=SC2154

# SavedModels, converted, against their recorded answers in LiteRT.
stage_convert() {
  make BUILD="$work/release"
  need_python numpy ai-edge-litert==2.4.1
  "$work/venv/bin/python" -B tests/writer/in_litert.py "$work/release/inlay" \
    "$shared"/mlgo/models/{inliner,regalloc_evict} \
    "$shared"/cases/savedmodel/{keras-*,tf1-*,real-*} \
    "$shared"/cases/savedmodel/module-{bucketize-policy,cond,running-mean,searchsorted,table-int64,while-scan}
}

#!/bin/sh
# export.sh FOLDER installs two TensorFlows there, and writes each one's exports to FOLDER/cases.
set -eu
folder=$1
script=$(dirname "$0")/export.py
export TF_CPP_MIN_LOG_LEVEL=2 TF_ENABLE_ONEDNN_OPTS=0 PYTHONWARNINGS=ignore

install_in() {
  environment=$folder/$1
  shift
  [ -d "$environment" ] || python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet "$@"
}

install_in new tensorflow-cpu==2.22.0 keras==3.16.0
"$folder/new/bin/python" -B "$script" "$folder/cases" graph_models op_models keras_models

# TF-Agents asks for packages that only its environments use.
install_in old tensorflow-cpu==2.15.1 tensorflow-probability==0.23.0 wrapt==1.14.1 \
  typing_extensions==4.5.0 gin-config pillow gym==0.23.0
install_in old --no-deps tf-agents==0.19.0
"$folder/old/bin/python" -B "$script" "$folder/cases" policies keras_models

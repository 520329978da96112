# A project of its own, which builds a model into its program. From inlay's folder:
#
#   cmake -S examples/compiled -B build/compiled -DINLAY_COMMAND=$PWD/build/inlay
#   cmake --build build/compiled && build/compiled/decide
cmake_minimum_required(VERSION 3.18)
project(decide LANGUAGES C)

include(../../cmake/InlayAddModel.cmake)

add_executable(decide decide.c)
inlay_add_model(decide ../inlining.tflite)

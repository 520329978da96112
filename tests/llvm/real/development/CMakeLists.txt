# LLVM's own development-mode sources, from LLVM_SOURCE, over inlay's tensorflow-lite package.
cmake_minimum_required(VERSION 3.18)
project(development CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(tensorflow-lite REQUIRED)

# LLVM does not install this header, and these sources need only the one macro from it.
file(CONFIGURE OUTPUT llvm/Config/config.h CONTENT "")
add_executable(replay ../replay.cpp ${LLVM_SOURCE}/lib/Analysis/TFLiteUtils.cpp
                      ${LLVM_SOURCE}/lib/Analysis/ModelUnderTrainingRunner.cpp)
# One unit reads LLVM's headers once.
set_target_properties(replay PROPERTIES UNITY_BUILD ON)
target_compile_definitions(replay PRIVATE LLVM_HAVE_TFLITE)
target_include_directories(replay SYSTEM PRIVATE ${CMAKE_BINARY_DIR} ${LLVM_PREFIX}/include)
target_link_libraries(replay PRIVATE tensorflow-lite::tensorflow-lite ${LLVM_PREFIX}/lib/libLLVM.so)

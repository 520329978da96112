# Somebody else's project. With INLAY_SOURCE it takes in inlay's source, and otherwise its package.
cmake_minimum_required(VERSION 3.18)
project(host LANGUAGES C)
enable_testing()

if(INLAY_SOURCE)
  include(FetchContent)
  FetchContent_Declare(inlay SOURCE_DIR ${INLAY_SOURCE})
  FetchContent_MakeAvailable(inlay)
else()
  find_package(inlay 0.1 REQUIRED COMPONENTS static command tflite_c)
  find_package(inlay REQUIRED) # A second time does no harm.
endif()

foreach(kind inlay shared static)
  add_executable(embed_${kind} embed.c)
  target_link_libraries(embed_${kind} PRIVATE inlay::${kind})
endforeach()

add_executable(tflite tflite.c)
target_link_libraries(tflite PRIVATE inlay::tflite_c)

# The name of one of inlay's examples, which a host is free to use.
add_executable(embed decide.c)
inlay_add_model(embed inlining.tflite)
install(TARGETS embed)

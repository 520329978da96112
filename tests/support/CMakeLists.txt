# Builds .tflite files and their expected results. It takes only types from the library's header.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_support PUBLIC m)

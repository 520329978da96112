# libtensorflowlite_c.so, with inlay inside; see docs/tflite-c-api.md.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(inlay_tflite_c SHARED ${sources})
target_link_libraries(inlay_tflite_c PRIVATE inlay_static)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(inlay_tflite_c PRIVATE LINKER:--gc-sections LINKER:--version-script=${exports})
set_target_properties(inlay_tflite_c PROPERTIES OUTPUT_NAME tensorflowlite_c
                                                LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                C_VISIBILITY_PRESET default
                                                LINK_DEPENDS ${exports})
add_dependencies(inlay_products inlay_tflite_c)
add_library(inlay::tflite_c ALIAS inlay_tflite_c)

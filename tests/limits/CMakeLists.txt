string(COMPARE NOTEQUAL "${INLAY_SANITIZE}" "" sanitized)
add_compile_definitions(SANITIZED=${sanitized})
add_folder_tests(test_runner_host test_saved_models)

# Its own pools take the place of the library's, so that each of their items can fail.
target_sources(limits_allocation_test PRIVATE sweep.c ${PROJECT_SOURCE_DIR}/src/base/memory.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/base/memory.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src COMPILE_DEFINITIONS INLAY_CHUNK_PER_ITEM)

set(scaling ${PROJECT_SOURCE_DIR}/bench/scaling)
add_library(test_scaling STATIC ${scaling}/saved.c ${scaling}/stages.c ${scaling}/tflite.c)
target_include_directories(test_scaling PUBLIC ${scaling})
target_link_libraries(test_scaling PUBLIC test_support inlay_static)
add_executable(run_stages run_stages.c)
target_link_libraries(run_stages PRIVATE test_scaling)
target_link_libraries(limits_scaling_test PRIVATE test_scaling)
target_compile_definitions(limits_scaling_test PRIVATE RUN_STAGES="$<TARGET_FILE:run_stages>")
add_dependencies(limits_scaling_test run_stages)

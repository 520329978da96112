add_library(test_runner_host STATIC host.c)
target_link_libraries(test_runner_host PUBLIC test_compile_tools)
target_compile_definitions(test_runner_host PUBLIC
  CACHE="$<TARGET_FILE:cache>" CACHE_DEV="$<TARGET_FILE:cache_dev>"
  CACHE_SOURCES="${PROJECT_SOURCE_DIR}/examples/cache")
add_dependencies(test_runner_host cache cache_dev)

add_folder_tests(test_runner_host test_saved_models)

# For check_with_llvm.py.
add_executable(runner_replay replay.c)
target_link_libraries(runner_replay PRIVATE inlay_static)

add_folder_tests(test_runner_host test_saved_models)

# Its own pools take the place of the library's, so that each of their items can fail.
target_sources(limits_allocation_test PRIVATE sweep.c ${PROJECT_SOURCE_DIR}/src/base/memory.c)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/base/memory.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src COMPILE_DEFINITIONS INLAY_CHUNK_PER_ITEM)
if(INLAY_SANITIZE)
  target_compile_definitions(limits_allocation_test PRIVATE SANITIZED)
endif()

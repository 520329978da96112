# Training's files. Its other tests are in ../api, since the minimal library trains too.
add_compile_definitions(FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
add_folder_tests(test_saved_models)

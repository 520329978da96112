add_library(test_writer STATIC written.c)
target_link_libraries(test_writer PUBLIC test_saved_models)
target_include_directories(test_writer PUBLIC ${PROJECT_SOURCE_DIR}/src)

add_folder_tests(test_writer)

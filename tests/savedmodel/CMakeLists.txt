add_library(test_saved_models STATIC models.c checkpoints.c)
target_link_libraries(test_saved_models PUBLIC test_cli_shell)
target_include_directories(test_saved_models PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_folder_tests(test_saved_models)

add_library(test_flex STATIC flex.c)
target_link_libraries(test_flex PUBLIC test_saved_models)
target_include_directories(test_flex PUBLIC ${PROJECT_SOURCE_DIR}/src)

add_folder_tests(test_flex)

# The end of docs/tensorflow-ops.md is generated, and has to be current.
add_executable(print_tensorflow_ops print_tensorflow_ops.c)
target_include_directories(print_tensorflow_ops PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(print_tensorflow_ops PRIVATE inlay_static)
add_test(NAME tensorflow_ops_page
         COMMAND sh -c "\"$0\" < \"$1\" | diff -u \"$1\" - || { echo 'Run: make ops-page'; exit 1; }"
                 $<TARGET_FILE:print_tensorflow_ops> ${PROJECT_SOURCE_DIR}/docs/tensorflow-ops.md)

# docs/ops.md is generated, and has to be current.
add_executable(print_ops_page print_ops_page.c)
target_include_directories(print_ops_page PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(print_ops_page PRIVATE inlay_static)
add_test(NAME ops_page
         COMMAND sh -c "\"$0\" | diff -u \"$1\" - || { echo 'Run: make ops-page'; exit 1; }"
                 $<TARGET_FILE:print_ops_page> ${PROJECT_SOURCE_DIR}/docs/ops.md)

add_test(NAME layers COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.sh ${PROJECT_SOURCE_DIR})

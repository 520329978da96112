add_library(test_cli_shell STATIC shell.c)
target_link_libraries(test_cli_shell PUBLIC test_harness inlay_cli_parts)
target_compile_definitions(test_cli_shell PRIVATE INLAY_COMMAND="$<TARGET_FILE:inlay_cli>")
add_dependencies(test_cli_shell inlay_cli)

add_folder_tests(test_cli_shell)

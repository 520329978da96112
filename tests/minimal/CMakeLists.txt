# Programs over whichever libinlay.so LD_LIBRARY_PATH names, so that CI can run models with the
# minimal one. A function that it lacks fails only when it is called.
add_link_options(LINKER:--no-as-needed LINKER:-z,lazy)

add_executable(inlay_over_shared EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cli/main.c)
target_link_libraries(inlay_over_shared PRIVATE inlay_shared inlay_cli_parts)
set_target_properties(inlay_over_shared PROPERTIES OUTPUT_NAME inlay)

add_executable(print_losses EXCLUDE_FROM_ALL print_losses.c)
target_link_libraries(print_losses PRIVATE inlay_shared)
set_target_properties(inlay_over_shared print_losses PROPERTIES SKIP_BUILD_RPATH ON)

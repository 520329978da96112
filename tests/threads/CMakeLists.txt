# The `threads` stage of CI gives it the corpus.
add_executable(same_bits_on_threads same_bits.c)
target_link_libraries(same_bits_on_threads PRIVATE inlay_cli_parts)

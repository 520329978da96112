add_executable(embed embed.c)
target_link_libraries(embed PRIVATE inlay_static)

# The generator writes its file with the tests' builder.
if(INLAY_TESTS)
  add_executable(make_inlining make_inlining.c)
  target_link_libraries(make_inlining PRIVATE test_support)
endif()

# That one is a project of its own.
add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR} compiled)

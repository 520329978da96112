add_executable(custom_op custom_op.c)
target_link_libraries(custom_op PRIVATE inlay_static)

add_executable(accelerator accelerator.c)
target_link_libraries(accelerator PRIVATE inlay_static m)

# The generator writes its files with the tests' builder.
if(INLAY_TESTS)
  add_executable(make_delegate_models make_models.c)
  target_link_libraries(make_delegate_models PRIVATE test_support)
endif()

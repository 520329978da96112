# These need no LLVM. Those in real/ do, and .ci/stages/llvm.sh runs them.
add_folder_tests(test_compile_tools)
target_include_directories(llvm_class_test PRIVATE ../compile)
target_include_directories(llvm_object_test PRIVATE ../compile)

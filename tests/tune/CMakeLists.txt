# Tests that need clang or mpirun skip themselves without it. .ci/stages/tune.sh installs both.
add_folder_tests(test_compile_tools)

# These tests build generated C as they run: with this build's compiler, or with INLAY_TEST_CC.
add_library(test_compile_tools STATIC tools.c)
target_include_directories(test_compile_tools PUBLIC ../cli)
target_link_libraries(test_compile_tools PUBLIC test_cli_shell)
target_compile_definitions(test_compile_tools PUBLIC
  BUILD_CC="${CMAKE_C_COMPILER}" BUILD_NM="${CMAKE_NM}" BUILD_CMAKE="${CMAKE_COMMAND}"
  BUILD_SANITIZE="${INLAY_SANITIZE}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  STATIC_LIBRARY="$<TARGET_FILE:inlay_static>" EVERY_KERNEL="$<TARGET_FILE:print_every_kernel>")

add_executable(print_every_kernel print_every_kernel.c)
target_include_directories(print_every_kernel PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(print_every_kernel PRIVATE inlay_static)
add_dependencies(test_compile_tools print_every_kernel)

add_folder_tests(test_compile_tools)

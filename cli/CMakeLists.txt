# The command: `inlay_cli`, and for tests `inlay_cli_parts`, which is all of it but main().
find_package(PkgConfig REQUIRED)
pkg_check_modules(INLAY_CLI_PACKAGES REQUIRED IMPORTED_TARGET jansson libzip stb)
find_library(INLAY_CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM cli_sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)

add_library(inlay_cli_parts STATIC ${cli_sources})
target_include_directories(inlay_cli_parts PUBLIC .)
target_link_libraries(inlay_cli_parts PUBLIC inlay_static PkgConfig::INLAY_CLI_PACKAGES
                                             ${INLAY_CSV_LIBRARY} m)

add_executable(inlay_cli main.c)
target_link_libraries(inlay_cli PRIVATE inlay_cli_parts)
set_target_properties(inlay_cli PROPERTIES OUTPUT_NAME inlay
                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(inlay::command ALIAS inlay_cli)
add_dependencies(inlay_products inlay_cli)

if(INLAY_INSTALL)
  add_subdirectory(manual)
endif()

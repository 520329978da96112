# The Python package's extension, and the files of its wheel if pyproject.toml has set INLAY_WHEEL.
# A build with tests only declares the extension, for linters and for work on it.
if(NOT INLAY_CLI OR NOT (INLAY_WHEEL OR INLAY_TESTS))
  return()
endif()
if(INLAY_WHEEL)
  set(required REQUIRED)
endif()
find_package(Python 3.11 QUIET ${required} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(inlay_python MODULE EXCLUDE_FROM_ALL ${sources})
target_include_directories(inlay_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_link_libraries(inlay_python PRIVATE inlay_static)
# Python's tables of slots hold functions as void *.
target_compile_options(inlay_python PRIVATE -Wno-pedantic)
# Its inlay is its own, whatever other one the process has loaded.
target_link_options(inlay_python PRIVATE -Wl,--gc-sections,--exclude-libs,ALL)
set_target_properties(inlay_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so)
if(NOT INLAY_WHEEL)
  return()
endif()

set(bundle inlay_ml.libs)
set_target_properties(inlay_python inlay_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundle}")
install(TARGETS inlay_python DESTINATION inlay COMPONENT python)
install(TARGETS inlay_cli DESTINATION inlay_command COMPONENT python)
configure_file(bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake COMPONENT python)

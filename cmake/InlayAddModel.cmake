# inlay_add_model(<target> <model> [NAME <name>] [SIGNATURE <name>] [ISA <name>...]
#                 [SHAPE <input>=<sizes>...])
#
# Compiles a model to C at build time and builds it into <target>, whose sources can then include
# "<name>.h". docs/compile.md has the defaults. This file stands alone, and needs CMake 3.18.
include_guard(GLOBAL)

# The command: INLAY_COMMAND if it is set, else the target, else the one on the PATH.
function(_inlay_find_command result)
  if(NOT INLAY_COMMAND AND TARGET inlay::command AND NOT CMAKE_CROSSCOMPILING)
    set(${result} inlay::command PARENT_SCOPE)
    return()
  endif()
  find_program(INLAY_COMMAND inlay NO_CMAKE_FIND_ROOT_PATH)
  if(NOT INLAY_COMMAND)
    message(FATAL_ERROR "inlay_add_model: cannot find inlay; set INLAY_COMMAND to its path")
  endif()
  set(${result} ${INLAY_COMMAND} PARENT_SCOPE)
endfunction()

# Safe on every CPU of the target's architecture, whatever machine builds it.
function(_inlay_default_isas result)
  if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(${result} avx512 avx2 portable PARENT_SCOPE)
  elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(${result} neon PARENT_SCOPE)
  else()
    set(${result} portable PARENT_SCOPE)
  endif()
endfunction()

function(inlay_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;SIGNATURE" "ISA;SHAPE")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "inlay_add_model: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_filename_component(model "${model}" ABSOLUTE)
  if(NOT DEFINED arg_NAME)
    get_filename_component(arg_NAME "${model}" NAME_WLE)
    string(MAKE_C_IDENTIFIER "${arg_NAME}" arg_NAME)
    string(REGEX REPLACE "^_+" "model_" arg_NAME "${arg_NAME}")
  endif()
  if(NOT DEFINED arg_ISA)
    _inlay_default_isas(arg_ISA)
  endif()
  _inlay_find_command(command)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_models")
  set(files "${folder}/${arg_NAME}.c" "${folder}/${arg_NAME}.h")
  list(JOIN arg_ISA "," isas)
  list(TRANSFORM arg_SHAPE PREPEND "--shape=" OUTPUT_VARIABLE options)
  if(DEFINED arg_SIGNATURE)
    list(APPEND options "--signature=${arg_SIGNATURE}")
  endif()
  add_custom_command(
    OUTPUT ${files}
    COMMAND ${command} compile "${model}" --name ${arg_NAME} --output "${folder}" --isa ${isas}
            ${options}
    DEPENDS ${command} "${model}"
    COMMENT "Compiling the model ${arg_NAME} to C"
    VERBATIM)
  # Through a target of its own, the rule also serves a <target> in another folder.
  add_custom_target(${target}_${arg_NAME}_model DEPENDS ${files})
  add_dependencies(${target} ${target}_${arg_NAME}_model)

  # The model's arithmetic stays exact, and quick in a debug build, whatever the project's flags.
  set(flags -fno-fast-math -ffp-contract=off "$<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O2>")
  if(isas STREQUAL "avx2")
    list(APPEND flags -mavx2 -mfma)
  elseif(isas MATCHES "^avx512(vnni)?$")
    list(APPEND flags -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
  endif()
  set_source_files_properties(${files} TARGET_DIRECTORY ${target}
                              PROPERTIES GENERATED TRUE COMPILE_OPTIONS "${flags}")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${folder}/${arg_NAME}.c" TARGET_DIRECTORY ${target}
                                PROPERTIES LANGUAGE CXX)
  endif()
  target_sources(${target} PRIVATE ${files})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # target_link_libraries() would hold the project to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<LINK_ONLY:m>")
endfunction()

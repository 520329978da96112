# The library: `inlay_static` and `inlay_shared`, and for tests `inlay_wide`.
set(INLAY_ISAS "" CACHE STRING "Instruction sets to have kernels for, such as portable,avx2")
option(INLAY_SEPARATE_KERNELS "Compile each vector kernel apart: larger, but quicker to edit" OFF)

find_package(Threads REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/isas.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(kernels/vector/[^/]*|codegen/[^/]*|base/isa.c)$")
if(INLAY_MINIMAL)
  list(FILTER core_sources EXCLUDE REGEX "/src/(formats/(savedmodel|tensorflow|writer)|runner|delegates)/")
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(LIBRARY_PACKAGES REQUIRED IMPORTED_TARGET GLOBAL jansson libprotobuf-c)
  set(full_libraries PkgConfig::LIBRARY_PACKAGES ${CMAKE_DL_LIBS})
endif()
file(GLOB vector_sources CONFIGURE_DEPENDS kernels/vector/*.c)

function(inlay_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} BEFORE PRIVATE . ../include)
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections -fno-math-errno)
  foreach(isa IN LISTS isas)
    string(TOUPPER ${isa} upper)
    target_compile_definitions(${name} PRIVATE INLAY_HAS_${upper})
  endforeach()
endfunction()

# Each vector kernel is one source, compiled once for each instruction set. As one unit they share
# their inner loops, and read the intrinsics' headers once.
function(inlay_kernels name isa variant)
  inlay_objects(${name} ${vector_sources} ${ARGN})
  target_compile_definitions(${name} PRIVATE KERNEL_ISA=${isa} KERNEL_FOR_${variant})
  if(NOT INLAY_SEPARATE_KERNELS)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

function(inlay_library name kind)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${name} ${kind} ${objects})
  target_include_directories(${name} PUBLIC ../include)
  target_link_libraries(${name} PRIVATE m Threads::Threads ${full_libraries})
  set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

inlay_objects(inlay_core ${core_sources})
inlay_objects(inlay_isa base/isa.c)
target_link_libraries(inlay_core PRIVATE ${full_libraries})
set(parts inlay_core inlay_isa)

# TensorFlow's messages. They are made while configuring, so that linters need no build.
if(NOT INLAY_MINIMAL)
  find_program(PROTOC_C protoc-c REQUIRED)
  set(proto ${CMAKE_CURRENT_SOURCE_DIR}/formats/tensorflow/messages.proto)
  set(messages ${CMAKE_CURRENT_BINARY_DIR}/messages.pb-c.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
  if(${proto} IS_NEWER_THAN ${messages})
    execute_process(COMMAND ${PROTOC_C} --c_out=${CMAKE_CURRENT_BINARY_DIR} messages.proto
                    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/formats/tensorflow)
  endif()
  target_sources(inlay_core PRIVATE ${messages})
  target_include_directories(inlay_core SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()

foreach(isa IN LISTS isas)
  string(TOUPPER ${isa} upper)
  inlay_kernels(inlay_${isa} ${isa} ${upper})
  target_compile_options(inlay_${isa} PRIVATE ${${isa}_flags})
  list(APPEND parts inlay_${isa})
endforeach()

# Generated C is made of the kernels' own text, and of templates.
if(NOT INLAY_MINIMAL)
  file(GLOB codegen_sources CONFIGURE_DEPENDS codegen/*.c)
  file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       kernels/*.c kernels/*.h codegen/templates/*.in)
  set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed-files.cmake)
  add_custom_command(
    OUTPUT embedded.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=embedded.c
            "-DFILES=${embedded}" -P ${embed_script}
    DEPENDS ${embedded} ${embed_script}
    VERBATIM)
  inlay_objects(inlay_codegen ${codegen_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
  list(APPEND parts inlay_codegen)
endif()

inlay_library(inlay_static STATIC ${parts})
inlay_library(inlay_shared SHARED ${parts})
set_target_properties(inlay_static inlay_shared PROPERTIES OUTPUT_NAME inlay)
include(${PROJECT_SOURCE_DIR}/cmake/small.cmake)

# Their inner loops are a few instructions, and take twice as long if they straddle a cache line.
set(aligned_loops "")
inlay_add_known_flags(aligned_loops -falign-loops=32)
set_property(SOURCE kernels/scalar/copy.c kernels/scalar/gather.c APPEND
             PROPERTY COMPILE_OPTIONS ${aligned_loops})

# Here "avx512" is plain C with the same lanes and tiles, so that any x86-64 host can test them.
if(INLAY_TESTS AND "avx512" IN_LIST isas AND NOT INLAY_SANITIZE)
  inlay_kernels(inlay_wide_kernels avx512 WIDE base/isa.c)
  target_compile_definitions(inlay_wide_kernels PRIVATE KERNEL_COMPACT)
  inlay_library(inlay_wide STATIC inlay_core inlay_portable inlay_avx2 inlay_wide_kernels)
endif()

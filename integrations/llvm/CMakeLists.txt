# What LLVM's build takes in place of TensorFlow; see docs/llvm.md. Nothing here needs LLVM.
if(NOT INLAY_CLI)
  return()
endif()

# The command carries these, in the order of cli/llvm/texts.h.
set(texts class.h.in plugin.cpp)
set(embed_script ${PROJECT_SOURCE_DIR}/cmake/embed-files.cmake)
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=embedded.c "-DFILES=${texts}"
          -DHEADER=llvm/texts.h -DTYPE=llvm_text -DTABLE=llvm_texts -P ${embed_script}
  DEPENDS ${texts} ${embed_script}
  VERBATIM)
add_library(inlay_llvm_texts STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
target_include_directories(inlay_llvm_texts PRIVATE ${PROJECT_SOURCE_DIR}/cli)
find_library(INLAY_MD_LIBRARY md REQUIRED)
target_link_libraries(inlay_cli_parts PUBLIC inlay_llvm_texts ${INLAY_MD_LIBRARY})

get_target_property(library_needs PkgConfig::LIBRARY_PACKAGES INTERFACE_LINK_LIBRARIES)
list(APPEND library_needs ${CMAKE_DL_LIBS} m pthread)

# Writes both stand-ins in `folder`. A relative path to the rest of inlay starts from there.
function(inlay_write_stand_ins folder command library headers)
  configure_file(aot/CMakeLists.txt.in ${folder}/aot/xla_aot_runtime_src/CMakeLists.txt @ONLY)
  configure_file(aot/README.txt ${folder}/aot/include/README.txt COPYONLY)
  configure_file(tflite/config.cmake.in ${folder}/tflite/tensorflow-lite-config.cmake @ONLY)
  file(GLOB_RECURSE tflite_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tflite/*.h)
  foreach(header IN LISTS tflite_headers)
    configure_file(${header} ${folder}/${header} COPYONLY)
  endforeach()
endfunction()

inlay_write_stand_ins(${PROJECT_BINARY_DIR}/llvm ${PROJECT_BINARY_DIR}/inlay
                      ${PROJECT_BINARY_DIR}/libinlay.a ${PROJECT_SOURCE_DIR}/include)

if(NOT INLAY_INSTALL)
  return()
endif()

# They are installed in a folder of inlay's own, where no other project's find_package() looks.
foreach(part BIN LIB INCLUDE)
  file(RELATIVE_PATH to_${part} ${CMAKE_INSTALL_FULL_LIBDIR}/inlay/llvm
       ${CMAKE_INSTALL_FULL_${part}DIR})
endforeach()
inlay_write_stand_ins(${CMAKE_CURRENT_BINARY_DIR}/to-install ${to_BIN}/inlay
                      ${to_LIB}/libinlay.a ${to_INCLUDE})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/to-install/
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/inlay/llvm)

# The man page and shell completion, made from the command's own help so that they stay true.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "Leaving out the man page and completion; set CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)

set(forms man bash zsh fish)
set(files inlay.1 inlay _inlay inlay.fish)
set(destinations ${CMAKE_INSTALL_MANDIR}/man1 ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
                 ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
                 ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
foreach(form file destination IN ZIP_LISTS forms files destinations)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${file})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E env INLAY=$<TARGET_FILE:inlay_cli> "EMULATOR=${emulator}"
            awk -f help.awk -f ${form}.awk > ${output}.new
    COMMAND ${CMAKE_COMMAND} -E rename ${output}.new ${output}
    DEPENDS inlay_cli help.awk ${form}.awk completion.bash
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  install(FILES ${output} DESTINATION ${destination})
  list(APPEND outputs ${output})
endforeach()
add_custom_target(inlay_manual ALL DEPENDS ${outputs})
add_dependencies(inlay_products inlay_manual)

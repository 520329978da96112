# Run by cpack on the staged files, for what Debian does its own way.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
if(CPACK_GENERATOR STREQUAL "DEB" AND EXISTS "${share}/man/man1/inlay.1")
  execute_process(COMMAND gzip -9n "${share}/man/man1/inlay.1" COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()

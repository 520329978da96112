# `cpack` puts all that is installed in one Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The inlay maintainers <inlay@localhost>" CACHE STRING "Who made the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/deb-layout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()

if(INLAY_MINIMAL)
  set(CPACK_PACKAGE_NAME inlay-minimal)
  set(CPACK_PACKAGE_DESCRIPTION "The minimal library, for .tflite and .circle files, and its headers.")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS inlay)
  if(CMAKE_CROSSCOMPILING) # dpkg-shlibdeps would want the target's libc installed as a package.
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
  endif()
else()
  set(CPACK_PACKAGE_NAME inlay)
  set(CPACK_PACKAGE_DESCRIPTION
      "The command, the library and its headers, for .tflite, .circle and SavedModel.")
  # Only linking the static library needs these.
  list(TRANSFORM static_packages REPLACE ".+" "lib\\0-dev" OUTPUT_VARIABLE recommended)
  list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
endif()

set(control ${PROJECT_BINARY_DIR}/package)
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
file(WRITE ${control}/shlibs
     "libinlay ${PROJECT_VERSION_MAJOR} ${CPACK_PACKAGE_NAME} (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/triggers ${control}/shlibs)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)

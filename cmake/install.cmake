# What `cmake --install` gives; see docs/install.md. The tree works wherever it is moved to.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/inlay)

install(FILES ${inlay_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inlay)

# What a program links besides the static library. The package finds `static_packages` anew.
set(static_libraries m pthread)
set(static_packages "")
if(NOT INLAY_MINIMAL)
  list(APPEND static_libraries ${CMAKE_DL_LIBS})
  set(static_packages protobuf-c jansson)
endif()

# Installs `target` as inlay::`name`. What it hands on to its users here stays in this build.
function(inlay_install_target target name)
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target} PROPERTY ${property} "$<BUILD_INTERFACE:${value}>")
  endforeach()
  set_property(TARGET ${target} PROPERTY EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT inlay-${name} ${ARGN})
  install(EXPORT inlay-${name} NAMESPACE inlay:: DESTINATION ${package_folder})
endfunction()

inlay_install_target(inlay_shared shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
inlay_install_target(inlay_static static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(INLAY_CLI)
  inlay_install_target(inlay_cli command)
endif()

# Off the loader's path, so that it never takes the place of TensorFlow's by surprise.
inlay_install_target(inlay_tflite_c tflite_c DESTINATION ${CMAKE_INSTALL_LIBDIR}/inlay/tflite)

configure_file(cmake/inlay-config.cmake.in package/inlay-config.cmake @ONLY)
write_basic_package_version_file(package/inlay-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/inlay-config.cmake
              ${PROJECT_BINARY_DIR}/package/inlay-config-version.cmake cmake/InlayAddModel.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " -l" static_flags "" ${static_packages} ${static_libraries})
foreach(file inlay.pc inlay-tflite.pc)
  configure_file(cmake/${file}.in package/${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

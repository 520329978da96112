find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Threads REQUIRED)

add_subdirectory(support)

file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(test_harness STATIC ${harness_sources})
target_link_libraries(test_harness PUBLIC test_support PkgConfig::CMOCKA Threads::Threads)

function(add_cmocka_test name objects library)
  add_executable(${name} $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${name} PRIVATE test_harness ${library})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Makes each *_test.c of the calling folder a test, named after both, and links it with the rest.
function(add_folder_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *_test.c)
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${folder}_${name} ${source})
    target_link_libraries(${folder}_${name} PRIVATE ${ARGN})
    add_test(NAME ${folder}_${name} COMMAND ${folder}_${name})
  endforeach()
endfunction()

file(GLOB api_tests CONFIGURE_DEPENDS api/*_test.c)
file(GLOB numeric_tests CONFIGURE_DEPENDS ops/*_test.c passes/*_test.c)
foreach(source IN LISTS api_tests numeric_tests)
  get_filename_component(name ${source} NAME_WE)
  add_library(${name}_objects OBJECT ${source})
  target_link_libraries(${name}_objects PRIVATE test_harness)
  # The API tests use the shared library, so they also show that each function is exported.
  if(source IN_LIST api_tests)
    add_cmocka_test(${name} ${name}_objects inlay_shared)
    continue()
  endif()
  add_cmocka_test(${name} ${name}_objects inlay_static)
  if(TARGET inlay_wide)
    add_cmocka_test(${name}_wide ${name}_objects inlay_wide)
    set_tests_properties(${name}_wide PROPERTIES ENVIRONMENT INLAY_TEST_ISA=avx512)
  endif()
endforeach()

# A sanitizer adds symbols of its own.
if(NOT INLAY_SANITIZE)
  add_test(NAME exports COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.sh ${CMAKE_NM}
                                $<TARGET_FILE:inlay_shared> $<TARGET_FILE:inlay_static>
                                ${inlay_headers})
endif()

if(NOT INLAY_MINIMAL)
  add_test(NAME examples COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_examples.sh $<TARGET_FILE:embed>
                                 $<TARGET_FILE:make_inlining> ${PROJECT_SOURCE_DIR}/examples)
  add_subdirectories(${CMAKE_CURRENT_SOURCE_DIR} support)
else()
  add_subdirectory(gradients)
endif()

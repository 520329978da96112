# Each file in targets/ is a program. Where the flags have fuzzer-no-link it is a fuzzer, and
# otherwise a test that replays its folder of inputs/.
add_library(fuzz_parts STATIC bundle.c exercise.c fuzz.c tflite_changes.c)
target_include_directories(fuzz_parts PUBLIC .. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR})
target_compile_definitions(fuzz_parts PUBLIC TESTS="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_parts PUBLIC test_support inlay_cli_parts)

foreach(part heap_files libfuzzer replay)
  add_library(fuzz_${part} OBJECT ${part}.c)
  target_link_libraries(fuzz_${part} PRIVATE fuzz_parts)
endforeach()

if(CMAKE_C_FLAGS_DEBUG MATCHES fuzzer-no-link)
  add_custom_target(fuzzers)
  # Tracing the comparisons in a kernel's loops is slow, and teaches libFuzzer nothing.
  foreach(isa portable avx2 avx512 neon)
    if(TARGET inlay_${isa})
      target_compile_options(inlay_${isa} PRIVATE -fno-sanitize-coverage=trace-cmp)
    endif()
  endforeach()
endif()

file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_heap_files fuzz_parts)
  target_link_options(fuzz_${name} PRIVATE
                      LINKER:--wrap=inlay_map_file,--wrap=inlay_load_file,--wrap=inlay_unmap_file)
  if(TARGET fuzzers)
    add_dependencies(fuzzers fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_libfuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${inputs})
  endif()
endforeach()

add_executable(damage_models damage_models.c)
target_link_libraries(damage_models PRIVATE fuzz_parts)

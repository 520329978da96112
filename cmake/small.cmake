# What keeps the library small; src/CMakeLists.txt includes it. docs/size.md has the figures.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

# Adds to `list` those flags that the compiler takes.
function(inlay_add_known_flags list)
  foreach(flag IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER INLAY_KNOWS${flag} known)
    set(CMAKE_REQUIRED_FLAGS "-Werror ${flag}")
    check_c_source_compiles("int main(void) { return 0; }" ${known})
    if(${known})
      list(APPEND ${list} ${flag})
    endif()
  endforeach()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

target_link_options(inlay_shared PRIVATE LINKER:--gc-sections LINKER:-Bsymbolic-functions)

# A relocation takes a bit in place of 24 bytes, if both the linker and the loader know how.
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LINK_OPTIONS LINKER:-z,pack-relative-relocs LINKER:--fatal-warnings)
check_c_source_compiles("#include <features.h>
  #if !__GLIBC_PREREQ(2, 36)
  #error
  #endif
  int main(void) { return 0; }" INLAY_CAN_PACK_RELOCATIONS)
cmake_pop_check_state()
if(INLAY_CAN_PACK_RELOCATIONS)
  target_link_options(inlay_shared PRIVATE LINKER:-z,pack-relative-relocs)
endif()

if(NOT INLAY_MINIMAL OR INLAY_SANITIZE OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  return()
endif()

# The rest is for the minimal library.
set(for_all -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-plt -DKERNEL_FEW_COPIES)
inlay_add_known_flags(for_all -malign-data=abi -fno-semantic-interposition)
set(for_size -Os -DKERNEL_COMPACT)
inlay_add_known_flags(for_size -Oz -fno-inline-functions-called-once -fno-move-loop-invariants
                      -fno-optimize-sibling-calls -fno-caller-saves -fno-tree-loop-optimize
                      -fno-expensive-optimizations -fno-thread-jumps -fno-tree-sink -fno-gcse
                      -ftree-slp-vectorize -fno-tree-coalesce-vars -fno-cse-follow-jumps)
# These leave out what -O2 adds at most cost in bytes; together they lose about 2% of speed.
set(for_speed "")
inlay_add_known_flags(for_speed -fno-tree-ch -fno-tree-pre -fno-code-hoisting -fira-region=one
                      -fno-tree-loop-distribute-patterns -freorder-blocks-algorithm=simple
                      -fno-shrink-wrap -fno-thread-jumps -falign-jumps=1 -falign-functions=1)

# Runs spend their time in kernels, and in the loop that calls them. Not in these, though, which
# few models have, or which mostly wait on the C library or on branches.
set(slow_anyway "hash_signs|noise|order_keys|pace|reduce_whole|sample|scatter|skip_gram")
string(APPEND slow_anyway "|suppress|top_k|unique|product_narrow|running_sum|locate")
string(APPEND slow_anyway "|coupled_cell|digits|integer_pack|random_bits|(hash|join|split)_text")
foreach(source IN LISTS core_sources)
  set(flags ${for_size})
  if(source MATCHES "/src/(kernels/scalar/[^/]*|session/execute.c|session/instance.c)$"
     AND NOT source MATCHES "/(${slow_anyway}).c$")
    set(flags ${for_speed})
  endif()
  if(source MATCHES "/scalar/map_exact.c$")
    list(APPEND flags -DKERNEL_COMPACT) # The compiler chooses well enough what to inline.
  endif()
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${flags}")
endforeach()

# Beside another instruction set, the portable kernels are only a fallback.
foreach(isa IN LISTS isas)
  if(isa STREQUAL "portable" AND NOT isas STREQUAL "portable")
    target_compile_options(inlay_portable PRIVATE ${for_size})
  else()
    target_compile_options(inlay_${isa} PRIVATE ${for_speed})
  endif()
endforeach()

foreach(part IN LISTS parts)
  target_compile_options(${part} PRIVATE ${for_all})
endforeach()
target_link_options(inlay_shared PRIVATE LINKER:-z,noseparate-code)

# The shared library has a core of its own, optimized as a whole. In the archive, such objects would
# tie programs to this compiler.
include(CheckIPOSupported)
if(NOT DEFINED CMAKE_INTERPROCEDURAL_OPTIMIZATION OR CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  check_ipo_supported(RESULT can_optimize_whole)
endif()
if(NOT can_optimize_whole)
  return()
endif()
inlay_objects(inlay_whole_core ${core_sources})
target_compile_options(inlay_whole_core PRIVATE ${for_all})
set_target_properties(inlay_whole_core inlay_shared PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
get_target_property(objects inlay_shared SOURCES)
list(TRANSFORM objects REPLACE inlay_core inlay_whole_core)
set_target_properties(inlay_shared PROPERTIES SOURCES "${objects}")
set(as_one "")
inlay_add_known_flags(as_one -flto-partition=one)
target_link_options(inlay_shared PRIVATE ${for_all} ${for_size} ${as_one})

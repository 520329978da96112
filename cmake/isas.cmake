# Sets `isas` to the instruction sets that the library has kernels for, and each one's flags.
set(avx2_flags -mavx2 -mfma -mpopcnt)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)

set(possible_isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND possible_isas avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND possible_isas neon)
endif()

if(INLAY_ISAS STREQUAL "")
  set(isas ${possible_isas})
  if(INLAY_MINIMAL)
    list(REMOVE_ITEM isas avx512)
  endif()
  return()
endif()

# The portable kernels are always there, so that the library runs on every CPU of its architecture.
string(REGEX MATCHALL "[^,; ]+" isas "portable,${INLAY_ISAS}")
if(avx512 IN_LIST isas)
  list(APPEND isas avx2)
endif()
list(REMOVE_DUPLICATES isas)
foreach(isa IN LISTS isas)
  if(NOT isa IN_LIST possible_isas)
    list(JOIN possible_isas ", " choices)
    message(FATAL_ERROR
            "INLAY_ISAS has '${isa}'; for ${CMAKE_SYSTEM_PROCESSOR} choose from ${choices}")
  endif()
endforeach()

# Writes the table that src/codegen/embedded.h declares:
#   cmake -DROOT=src -DOUTPUT=embedded.c "-DFILES=kernels/kernel.h;..." -P embed-files.cmake
# HEADER, TYPE and TABLE name another table of the same form.
if(NOT DEFINED HEADER)
  set(HEADER codegen/embedded.h)
  set(TYPE inlay_embedded_file)
  set(TABLE inlay_embedded_files)
endif()
set(arrays "")
set(rows "")
set(index 0)
foreach(path IN LISTS FILES)
  # As numbers, since ISO C limits the length of a string.
  file(READ ${ROOT}/${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REPLACE "0x0d," "" bytes "${bytes}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char text${index}[] = {\n${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)text${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\n${arrays}\n"
                     "const ${TYPE} ${TABLE}[] = {\n${rows}    {NULL, NULL}};\n")

/* .npy files, which are also what a .npz holds. What is read must survive being written. */
#include "arrays/npy.h"

#include <stdlib.h>
#include <string.h>

#include "cli/base/memory.h"
#include "fuzz/fuzz.h"

static void require_round_trip(array values) {
  npy_parts parts = npy_encode(values);
  char *file = allocate(parts.header_bytes + parts.data_bytes, 1);
  memcpy(file, parts.header, parts.header_bytes);
  memcpy(file + parts.header_bytes, parts.data, parts.data_bytes);
  array again;
  REQUIRE(npy_parse(file, parts.header_bytes + parts.data_bytes, "the copy", &again) &&
              again.type == values.type && shapes_equal(again.shape, values.shape) &&
              array_bytes(&again) == array_bytes(&values) &&
              memcmp(again.data, values.data, array_bytes(&values)) == 0,
          "the array changed when it was written and read");
}

static bool try_input(const uint8_t *data, size_t bytes) {
  static const inlay_type types[] = {INLAY_FLOAT32, INLAY_FLOAT16, INLAY_INT8,     INLAY_INT64,
                                     INLAY_UINT64,  INLAY_BOOL,    INLAY_COMPLEX64};
  char *file = exact_copy(data, bytes);
  array values;
  bool accepted = npy_parse(file, bytes, "the file", &values);
  if (accepted) require_round_trip(values);
  for (size_t i = 0; accepted && i < sizeof types / sizeof *types; i++) {
    array converted = values;
    array_convert(&converted, types[i], "the file");
  }
  free(file);
  return accepted;
}

const fuzz_target target = {try_input, NULL};

/* Inputs from .npy and .npz files. */
#include <string.h>

#include "arrays/npy.h"
#include "arrays/npz.h"
#include "base/files.h"
#include "base/report.h"
#include "inputs/sources.h"

static bool give_array(feed *inputs, const char *path, int input, array values) {
  given_input given = {.source = path, .values = values, .is_stacked = inputs->settings->series};
  return input != NO_INPUT && give_input(inputs, input, given);
}

bool read_npy_input(feed *inputs, const char *path, int input) {
  size_t size;
  char *bytes = read_file(path, &size);
  array values;
  if (!bytes || !npy_parse(bytes, size, path, &values)) return false;
  if (input == NO_INPUT) input = require_sole_input(inputs, path);
  return give_array(inputs, path, input, values);
}

/* numpy.savez() calls the arrays that it gets by position arr_0, arr_1 and so on. */
static int input_for_entry(const feed *inputs, const char *name, const char *path) {
  bool is_positional = strncmp(name, "arr_", 4) == 0 && find_input(inputs, name) == NO_INPUT;
  int input = is_positional ? find_input(inputs, name + 4) : NO_INPUT;
  return input != NO_INPUT ? input : require_input(inputs, name, path);
}

bool read_npz_inputs(feed *inputs, const char *path, int input) {
  named_array *arrays;
  size_t count;
  if (!npz_read(path, &arrays, &count)) return false;
  if (input != NO_INPUT) {
    if (count == 1) return give_array(inputs, path, input, arrays[0].values);
    return FAIL("%s holds %zu arrays, not one; pass it with --inputs", path, count);
  }
  for (size_t i = 0; i < count; i++)
    if (!give_array(inputs, path, input_for_entry(inputs, arrays[i].name, path), arrays[i].values))
      return false;
  return true;
}

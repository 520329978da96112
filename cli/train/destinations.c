#include "train/destinations.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "arrays/npz.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/* Neither need exist. */
static bool is_same_place(const char *a, const char *b) {
  return strcmp(basename(format("%s", a)), basename(format("%s", b))) == 0 &&
         is_same_file(dirname(format("%s", a)), dirname(format("%s", b)));
}

bool check_destinations(text_list paths, text_list sources) {
  for (size_t i = 0; i < paths.count; i++) {
    const char *path = paths.items[i];
    if (!path) continue;
    if (!check_writable(path)) return false;
    for (size_t k = 0; k < i; k++)
      if (paths.items[k] && is_same_place(path, paths.items[k]))
        return FAIL("%s would be written twice; give each file its own name", path);
    for (size_t k = 0; k < sources.count; k++)
      if (sources.items[k] && is_same_file(path, sources.items[k]))
        return FAIL("%s would be overwritten, but training reads it; choose another name", path);
  }
  return true;
}

bool write_gradients(const char *path, const inlay_trainer *trainer, float *gradients) {
  int count = inlay_trainer_weight_count(trainer);
  named_array *arrays = allocate(count, sizeof *arrays);
  for (int i = 0; i < count; i++) {
    const inlay_weight *weight = inlay_trainer_weight(trainer, i);
    ptrdiff_t offset =
        (float *)inlay_tensor_data(weight->gradient) - inlay_trainer_gradients(trainer);
    arrays[i] = (named_array){
        weight->subgraph ? format("grad_%d_%d", weight->subgraph, weight->tensor)
                         : format("grad_%d", weight->tensor),
        {INLAY_FLOAT32, shape_of_tensor(weight->gradient), (char *)(gradients + offset), 0}};
  }
  return npz_write(path, arrays, count);
}

#include "outputs/save.h"

#include <csv.h>
#include <string.h>

#include "arrays/json_array.h"
#include "arrays/npz.h"
#include "arrays/strings.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/watchdog.h"

static size_t sample_size(const results *all, size_t output) {
  array_shape shape = all->outputs[output].values.shape;
  return shape_count(all->is_series ? shape_of_sample(shape) : shape);
}

/* The apostrophe keeps a spreadsheet from running text as a formula. */
static const char *guard_for(const char *text) {
  return strpbrk(text, "=+-@") == text + strspn(text, " ") ? "'" : "";
}

static void write_csv_cell(FILE *stream, const array *values, size_t index) {
  if (values->type != INLAY_STRING) {
    fputs(number_format(values->type, array_get(values, index)).text, stream);
    return;
  }
  const char *text = printable(array_string_text(values, index));
  text = format("%s%s", guard_for(text), text);
  csv_fwrite(stream, text, strlen(text));
}

static void write_csv_header(FILE *stream, const results *all) {
  size_t column = 0;
  for (size_t output = 0; output < all->output_count; output++) {
    const char *name = printable(all->outputs[output].name);
    const char *guard = guard_for(name);
    size_t count = sample_size(all, output);
    for (size_t i = 0; i < count; i++) {
      char *heading =
          count == 1 ? format("%s%s", guard, name) : format("%s%s[%zu]", guard, name, i);
      if (column++) fputc(',', stream);
      if (strpbrk(heading, ",;\" ")) {
        csv_fwrite(stream, heading, strlen(heading));
      } else {
        fputs(heading, stream);
      }
      release(heading);
    }
  }
  fputc('\n', stream);
}

void write_results_csv(FILE *stream, const results *all) {
  write_csv_header(stream, all);
  for (size_t sample = 0; sample < all->sample_count; sample++) {
    size_t column = 0;
    for (size_t output = 0; output < all->output_count; output++) {
      const array *values = &all->outputs[output].values;
      size_t count = sample_size(all, output);
      for (size_t i = sample * count; i < (sample + 1) * count; i++) {
        if (column++) fputc(',', stream);
        write_csv_cell(stream, values, i);
      }
    }
    fputc('\n', stream);
  }
}

void write_results_json(FILE *stream, const results *all) {
  write_json_arrays(stream, all->outputs, all->output_count);
}

const char *parse_results_path(const char *text, void *field) {
  if (!has_extension(text, ".npz") && !has_extension(text, ".csv") && !has_extension(text, ".json"))
    return "a file that ends in .npz, .csv or .json";
  return parse_text(text, field);
}

bool save_results(const char *path, const results *all) {
  if (!all->output_count) return FAIL("cannot write %s: the model has no outputs", path);
  if (has_extension(path, ".npz")) return npz_write(path, all->outputs, all->output_count);
  new_file file;
  if (!new_file_open(&file, path)) return false;
  watch_draft(file.draft_path);
  (has_extension(path, ".csv") ? write_results_csv : write_results_json)(file.stream, all);
  return new_file_commit(&file);
}

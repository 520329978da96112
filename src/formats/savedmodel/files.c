/* Finding the files of a model's folder. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/foreign.h"
#include "formats/savedmodel/reading.h"
#include "formats/tflite/schema.h"

static bool is_folder(const char *path) {
  struct stat facts;
  return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static bool ends_in(const char *path, const char *end) {
  return strlen(path) >= strlen(end) && strcasecmp(path + strlen(path) - strlen(end), end) == 0;
}

bool inlay_names_graph_file(const char *path) {
  return ends_in(path, ".pb") || ends_in(path, ".pbtxt") || is_folder(path);
}

bool inlay_starts_as_graph_file(const void *data, size_t bytes) {
  const char *start = data;
  if (bytes < 8 || memcmp(start + 4, TFLITE_MARK, 4) == 0 || memcmp(start + 4, CIRCLE_MARK, 4) == 0)
    return false;
  /* A SavedModel's version and its first meta graph, or a GraphDef's first node. */
  return memcmp(start, "\x08\x01\x12", 3) == 0 || (start[0] == '\x0a' && start[1]);
}

/* False if the path is too long, or nothing is there. */
static bool find_in(const char *folder, const char *name, char path[PATH_MAX]) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

static inlay_status refuse_folder(const char *path, inlay_error *error) {
  char weights[PATH_MAX];
  if (find_in(path, "model.weights.h5", weights))
    return inlay_fail(
        error, INLAY_BAD_MODEL,
        "this is an unpacked .keras file; export it in Python with: " INLAY_KERAS_EXPORT("FOLDER"));
  return inlay_fail(error, INLAY_IO_ERROR,
                    "this is a directory with no saved_model.pb or saved_model.pbtxt; give the "
                    "one that has it, or the path of a model's file");
}

/* Every node in the binary form has a control byte, the tag of its op. */
static bool holds_text(const inlay_mapping *contents) {
  const uint8_t *bytes = (const uint8_t *)contents->data;
  for (size_t i = 0; i < contents->bytes; i++)
    if (bytes[i] < ' ' && (bytes[i] < '\t' || bytes[i] > '\r')) return false;
  return true;
}

inlay_status inlay_open_graph_file(inlay_pool *pool, const char *path, inlay_graph_file *file,
                                   inlay_error *error) {
  char inside[PATH_MAX], folder[PATH_MAX], real[PATH_MAX];
  const char *label = "the file";
  if (is_folder(path)) {
    if (!find_in(path, label = "saved_model.pb", inside) &&
        !find_in(path, label = "saved_model.pbtxt", inside))
      return refuse_folder(path, error);
    path = inside;
  }
  INLAY_TRY(inlay_load_file(path, file->copies, &file->contents, error));
  const char *foreign = inlay_describe_foreign(file->contents.data, file->contents.bytes);
  if (foreign) return inlay_fail(error, INLAY_BAD_MODEL, "%s is %s", label, foreign);
  file->is_text = ends_in(path, ".pbtxt") || holds_text(&file->contents);

  /* A lone file may lie among others that it has no business reading. */
  const char *name = inlay_file_name(path);
  if (strcasecmp(name, "saved_model.pb") != 0 && strcasecmp(name, "saved_model.pbtxt") != 0)
    return INLAY_OK;
  (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
  if (!realpath(folder, real))
    return inlay_fail(error, INLAY_IO_ERROR, "cannot find its folder; check the path's access");
  file->folder = inlay_pool_string(pool, real, strlen(real));
  return file->folder ? INLAY_OK : inlay_fail_memory(error);
}

static inlay_status find_file(sm_reader *r, const char *name, char path[PATH_MAX]) {
  if (!r->file->folder)
    return inlay_fail(r->error, INLAY_IO_ERROR,
                      "it needs the file %.300s; open the model by the path of a folder that has "
                      "that and saved_model.pb",
                      name);
  if (find_in(r->file->folder, name, path)) return INLAY_OK;
  return inlay_fail(r->error, INLAY_IO_ERROR, "%.300s is missing; copy the model's whole folder",
                    name);
}

static inlay_status map_path(sm_reader *r, const char *name, const char *path,
                             inlay_mapping *mapping) {
  inlay_status status = inlay_load_file(path, r->file->copies, mapping, r->error);
  if (status != INLAY_OK) return inlay_error_prefix(r->error, "%.300s", name), status;
  if (!INLAY_PUSH(r->pool, r->saved->mappings, *mapping))
    return inlay_unmap_file(mapping), inlay_fail_memory(r->error);
  r->program->info.file_bytes += mapping->bytes;
  if (!inlay_is_lfs_pointer(mapping->data, mapping->bytes)) return INLAY_OK;
  return inlay_fail(r->error, INLAY_BAD_MODEL, "%.300s is %s", name,
                    inlay_describe_foreign(mapping->data, mapping->bytes));
}

inlay_status inlay_sm_map(sm_reader *r, const char *name, inlay_mapping *mapping) {
  char path[PATH_MAX];
  INLAY_TRY(find_file(r, name, path));
  return map_path(r, name, path, mapping);
}

static bool climbs(const char *name) {
  for (const char *dots = name; (dots = strstr(dots, "..")); dots++)
    if ((dots == name || dots[-1] == '/') && (!dots[2] || dots[2] == '/')) return true;
  return name[0] == '/';
}

/* A link could lead anywhere, and a table would show what it found there. */
static bool stays_inside(const char *folder, const char *path) {
  char real[PATH_MAX];
  size_t length = folder[1] ? strlen(folder) : 0;
  return realpath(path, real) && strncmp(real, folder, length) == 0 && real[length] == '/';
}

inlay_status inlay_sm_read_asset(sm_reader *r, const char *name, inlay_tensor *tensor) {
  if (climbs(name))
    return inlay_fail(r->error, INLAY_BAD_MODEL,
                      "the asset '%.300s' is outside the model's folder; export the model again",
                      name);
  char path[PATH_MAX];
  INLAY_TRY(inlay_sm_print(r, &name, "assets/%s", name));
  INLAY_TRY(find_file(r, name, path));
  if (!stays_inside(r->file->folder, path))
    return inlay_fail(r->error, INLAY_BAD_MODEL,
                      "%.300s is a link to outside the model's folder; put the file in its place",
                      name);
  inlay_mapping file;
  INLAY_TRY(map_path(r, name, path, &file));
  ProtobufCBinaryData contents = {file.bytes, (uint8_t *)file.data};
  return inlay_tf_fill_strings(r->pool, &contents, 1, tensor, r->error);
}

#include "tune/progress.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"
#include "base/report.h"

enum { PROGRESS_VERSION = 1 };

bool load_progress(const char *policy, progress *self) {
  const char *folder = has_extension(policy, ".tflite") ? dirname(format("%s", policy)) : policy;
  const char *path = format("%s/training.json", folder);
  *self = (progress){.seen = json_object()};
  if (access(path, F_OK) != 0) return true;
  self->exists = true;
  json_t *document = read_json_file(path), *modules = NULL, *name;
  if (!document) return progress_free(self), false;
  int version = 0;
  bool whole = json_unpack(document, "{si si sF so}", "version", &version, "rounds", &self->rounds,
                           "change_percent", &self->best, "modules", &modules) == 0 &&
               version == PROGRESS_VERSION && self->rounds >= 0;
  size_t i;
  json_array_foreach(modules, i, name)
      json_object_set_new(self->seen, json_string_value(name), json_true());
  json_decref(document);
  if (whole) return true;
  progress_free(self);
  return version > PROGRESS_VERSION
             ? FAIL("%s: its format, %d, is from a later release; upgrade inlay", path, version)
             : FAIL("%s: this is no record of inlay tune train; use another folder", path);
}

bool save_progress(const char *folder, const progress *self) {
  json_t *modules = json_array(), *unused;
  const char *name;
  json_object_foreach(self->seen, name, unused) json_array_append_new(modules, json_string(name));
  return write_json_file(format("%s/training.json", folder),
                         json_pack("{si si sf so}", "version", PROGRESS_VERSION, "rounds",
                                   self->rounds, "change_percent", self->best, "modules", modules));
}

bool was_trained_on(const progress *self, const module *m) {
  size_t length = strlen(m->name);
  const char *path;
  json_t *unused;
  json_object_foreach(self->seen, path, unused) {
    size_t before = strlen(path) - length;
    if (strlen(path) > length && path[before - 1] == '/' && strcmp(path + before, m->name) == 0)
      return true;
  }
  return json_object_get(self->seen, m->path);
}

void progress_free(progress *self) {
  json_decref(self->seen);
  self->seen = NULL;
}

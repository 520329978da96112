/* Versions and models. */
#include "internal.h"

/* The release whose functions these are, then inlay's own. */
const char *TfLiteVersion(void) { return "2.19.0+inlay." INLAY_VERSION; }
const char *TfLiteExtensionApisVersion(void) { return TfLiteVersion(); }
int TfLiteSchemaVersion(void) { return 3; }

inlay_model *open_source(const TfLiteModel *model, const inlay_model_options *options,
                         const reporter *to) {
  inlay_error error;
  inlay_model *opened = model->path
                            ? inlay_model_open_with(model->path, options, &error)
                            : inlay_model_from_memory(model->data, model->bytes, options, &error);
  if (!opened) report_error(to, &error);
  return opened;
}

static TfLiteModel *create(const char *path, const void *data, size_t bytes, reporter to) {
  TfLiteModel *model = malloc(sizeof *model);
  if (!model) return report_no_memory(&to), NULL;
  *model =
      (TfLiteModel){.users = 1, .path = path ? strdup(path) : NULL, .data = data, .bytes = bytes};
  if (path && !model->path)
    report_no_memory(&to);
  else
    model->opened = open_source(model, NULL, &to);
  if (model->opened) return model;
  TfLiteModelDelete(model);
  return NULL;
}

TfLiteModel *TfLiteModelCreateWithErrorReporter(const void *data, size_t bytes,
                                                tflite_report *callback, void *context) {
  return create(NULL, data, bytes, (reporter){callback, context});
}

TfLiteModel *TfLiteModelCreateFromFileWithErrorReporter(const char *path, tflite_report *callback,
                                                        void *context) {
  return create(path, NULL, 0, (reporter){callback, context});
}

TfLiteModel *TfLiteModelCreate(const void *data, size_t bytes) {
  return create(NULL, data, bytes, (reporter){0});
}

TfLiteModel *TfLiteModelCreateFromFile(const char *path) {
  return create(path, NULL, 0, (reporter){0});
}

void TfLiteModelDelete(TfLiteModel *model) {
  if (!model || atomic_fetch_sub(&model->users, 1) > 1) return;
  inlay_model_free(model->opened);
  free(model->path);
  free(model);
}

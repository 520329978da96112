#include "new/output_spec.h"

#include "base/json.h"

static json_t *spec_entry(const char *name, int port, const char *type, json_t *shape) {
  return json_pack("{s:o,s:{s:s,s:i,s:s,s:o}}", "logging_name", json_text(name), "tensor_spec",
                   "name", INLAY_OUTPUT_TENSOR, "port", port, "type", type, "shape", shape);
}

/* The first entry is what the host acts on. */
bool write_output_spec(const char *path, const inlay_network_options *options) {
  json_t *entries = json_array();
  json_int_t units = options->widths[options->width_count - 1];
  if (options->decision)
    json_array_append_new(entries,
                          spec_entry(options->decision, 1, "int64_t", json_pack("[i]", 1)));
  json_array_append_new(entries, spec_entry(options->output ? options->output : "output", 0,
                                            "float", json_pack("[i,I]", 1, units)));
  return write_json_file(path, entries);
}

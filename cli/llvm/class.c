#include "llvm/class.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/report.h"
#include "llvm/advisors.h"
#include "llvm/class_header.h"
#include "options/shapes.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

const char *parse_class_name(const char *text, void *field) {
  *(const char **)field = text;
  for (const char *part = text; strspn(part, LETTERS); part += strlen("::")) {
    part += strspn(part, LETTERS "0123456789_");
    if (!*part) return NULL;
    if (strncmp(part, "::", 2) != 0) break;
  }
  return "the name of a C++ class, such as llvm::InlinerSizeModel";
}

const char *unqualified_name(const char *name) {
  const char *colon = strrchr(name, ':');
  return colon ? colon + 1 : name;
}

const char *flattened_name(const char *name) {
  const char *colon = strchr(name, ':');
  return colon ? format("%.*s_%s", (int)(colon - name), name, flattened_name(colon + 2)) : name;
}

/* ---- Selectors ------------------------------------------------------------------------------- */

static const char *selector_name(const char *selector) {
  return format("%.*s", (int)strcspn(selector, "="), selector);
}

const char *parse_selector(const char *text, void *field) {
  text_list *list = field;
  const char *name = selector_name(text), *equals = strchr(text, '=');
  if (!*name || (equals && !equals[1])) return "NAME or NAME=MODEL";
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(name, selector_name(list->items[i])) == 0) return "a new name each time";
  text_list_add(list, text);
  return NULL;
}

int check_selectors(const command *self, text_list selectors) {
  size_t bare = 0;
  for (size_t i = 0; i < selectors.count; i++) bare += !strchr(selectors.items[i], '=');
  if (!selectors.count || bare == 1) return 0;
  return usage_error(self,
                     "name the first model with one --selector NAME, and add each other "
                     "with --selector NAME=MODEL");
}

/* ---- One policy ------------------------------------------------------------------------------ */

static bool holds(const char *folder, const char *file) {
  return access(format("%s/%s", folder, file), F_OK) == 0;
}

static const char *model_at(const char *path) {
  bool is_saved_model = holds(path, "saved_model.pb") || holds(path, "saved_model.pbtxt");
  return !is_saved_model && holds(path, "model.tflite") ? format("%s/model.tflite", path) : path;
}

static const char *policy_signature(const inlay_model *model) {
  for (int i = 0; i < inlay_model_signature_count(model); i++)
    if (strcmp(inlay_model_signature_name(model, i), "action") == 0) return "action";
  return NULL;
}

static bool keep_piece(void *files, const char *name, const void *data, size_t bytes) {
  generated_append(generated_named(files, name), data, bytes);
  return true;
}

static policy_port port_of(const inlay_tensor *tensor) {
  return (policy_port){format("%s", inlay_tensor_name(tensor)), inlay_tensor_type(tensor),
                       inlay_tensor_count(tensor)};
}

/* A session has the same ports as the C, once it is given the same shapes. */
static bool list_ports(const inlay_model *model, const inlay_compile_options *compiled, policy *out,
                       inlay_error *error) {
  inlay_session_options options = INLAY_SESSION_OPTIONS_INIT;
  options.signature = compiled->signature;
  options.plan_later = true;
  inlay_session *session = inlay_session_create(model, &options, error);
  if (!session) return false;
  const shape_list shapes = {(inlay_named_shape *)compiled->shapes, compiled->shape_count};
  bool planned = apply_shapes(session, &shapes, error) == INLAY_OK;
  for (int i = 0; planned && i < inlay_session_input_count(session); i++)
    add_port(&out->inputs, port_of(inlay_session_input(session, i)));
  for (int i = 0; planned && i < inlay_session_output_count(session); i++)
    add_port(&out->outputs, port_of(inlay_session_output(session, i)));
  inlay_session_free(session);
  return planned;
}

static bool compile_policy(const class_request *request, policy *self, generated_files *files) {
  inlay_error error;
  inlay_model *model = inlay_model_open_with(self->path, &request->opening, &error);
  if (!model) return FAIL("%s", error.message);
  inlay_compile_options options = request->options;
  options.name = self->module;
  if (!options.signature) options.signature = policy_signature(model);
  const inlay_writer writer = {keep_piece, files};
  bool ok = inlay_model_compile(model, &options, &writer, &error) == INLAY_OK &&
            list_ports(model, &options, self, &error);
  inlay_model_free(model);
  if (!ok) return FAIL("%s", error.message);
  self->header = generated_named(files, format("%s.h", self->module))->data;
  return true;
}

/* ---- The class ------------------------------------------------------------------------------- */

static policy_class list_policies(const class_request *request) {
  const text_list selectors = request->selectors;
  const int count = selectors.count ? (int)selectors.count : 1;
  policy *policies = allocate(count, sizeof *policies);
  for (int i = 0; i < count; i++) {
    const char *equals = selectors.count ? strchr(selectors.items[i], '=') : NULL;
    policies[i] = (policy){
        .path = model_at(equals ? equals + 1 : request->path),
        .selector = selectors.count ? selector_name(selectors.items[i]) : NULL,
        .module = count > 1 ? format("%s_%d", request->options.name, i) : request->options.name};
  }
  return (policy_class){.name = request->name, .policies = policies, .policy_count = count};
}

static bool merge_ports(port_list *all, port_list ports, const char *side, const char *path) {
  for (int i = 0; i < ports.count; i++) {
    const policy_port port = ports.items[i];
    if (find_port(ports, port.name) != i)
      return FAIL(
          "%s: two %ss are named '%s', and a class finds them by name; export the model "
          "with a signature",
          path, side, port.name);
    int index = find_port(*all, port.name);
    if (index < 0) add_port(all, port);
    if (index >= 0 && !ports_agree(port, all->items[index]))
      return FAIL(
          "%s: %s %s holds %s, but %s in an earlier model; the models of a class must agree", path,
          side, port.name, port_text(port), port_text(all->items[index]));
  }
  return true;
}

const char *compile_class(const class_request *request, generated_files *files) {
  policy_class class = list_policies(request);
  const advisor *user = NULL;
  for (policy *self = class.policies; self < class.policies + class.policy_count; self++) {
    if (!compile_policy(request, self, files)) return NULL;
    if (!user) user = find_advisor(unqualified_name(class.name), self->outputs);
    if ((user && !check_for_advisor(user, self->path, self->inputs, self->outputs)) ||
        !merge_ports(&class.arguments, self->inputs, "input", self->path) ||
        !merge_ports(&class.results, self->outputs, "output", self->path))
      return NULL;
    if (self->selector && find_port(self->inputs, model_selector.name) >= 0) {
      report("%s: the model has a model_selector of its own; leave out --selector", self->path);
      return NULL;
    }
  }
  if (user) add_required_features(user, &class.arguments);
  if (request->selectors.count) add_port(&class.arguments, model_selector);
  return class_header(&class);
}

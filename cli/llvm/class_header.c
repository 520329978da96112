#include "llvm/class_header.h"

#include <inttypes.h>
#include <md5.h>
#include <string.h>

#include "base/memory.h"
#include "llvm/advisors.h"
#include "llvm/class.h"
#include "llvm/texts.h"

PRINTF_LIKE(2) static void print(generated_file *out, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = format_list(pattern, arguments);
  va_end(arguments);
  generated_append(out, text, strlen(text));
  release(text);
}

/* Any bytes as a string literal. Two question marks could start a trigraph. */
static const char *literal(const char *text) {
  generated_file out = {0};
  print(&out, "\"");
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    print(&out, *c >= ' ' && *c <= '~' && !strchr("\"\\?", *c) ? "%c" : "\\%03o", *c);
  print(&out, "\"");
  return out.data;
}

/* ---- Where arguments and results lie --------------------------------------------------------- */

/* Each place is a C++ expression for a pointer. */
typedef struct layout {
  const policy_class *class;
  const char **arguments, **results;
  size_t buffer_words;
} layout;

static const char *input_of(const policy_class *class, int which, int index) {
  return format("::%s_input(&state%d_, %d)", class->policies[which].module, which, index);
}

static const char *output_of(const policy_class *class, int which, int index) {
  return format("::%s_output(&state%d_, %d)", class->policies[which].module, which, index);
}

static const char *new_buffer(layout *self, policy_port port) {
  const char *place = format("buffers_ + %zu", self->buffer_words);
  self->buffer_words += port_bytes(port) / sizeof(uint64_t) + 1; /* Never none, even if empty. */
  return place;
}

/* LLVM writes straight into a lone model. With selectors it keeps its pointers whichever is chosen,
 * so they lead to buffers of the class, which each run copies. */
static layout lay_out(const policy_class *class) {
  layout self = {class, allocate(class->arguments.count, sizeof(char *)),
                 allocate(class->results.count, sizeof(char *)), 0};
  const policy *lone = class->policies->selector ? NULL : class->policies;
  for (int i = 0; i < class->arguments.count; i++)
    self.arguments[i] = lone && i < lone->inputs.count
                            ? input_of(class, 0, i)
                            : new_buffer(&self, class->arguments.items[i]);
  for (int i = 0; i < class->results.count; i++)
    self.results[i] = lone ? format("const_cast<void *>(%s)", output_of(class, 0, i))
                           : new_buffer(&self, class->results.items[i]);
  return self;
}

/* ---- Run() ----------------------------------------------------------------------------------- */

static void print_call(generated_file *out, const policy_class *class, int which, int indent) {
  const char *module = class->policies[which].module;
  print(out, "%*sif (int status = ::%s_run(&state%d_))\n", indent, "", module, which);
  print(out, "%*s  return Fail(::%s_status_message(status));\n", indent, "", module);
}

/* LLVM passes the name's MD5 as two little-endian halves, the second first. */
static void print_selector_test(generated_file *out, const char *selector) {
  MD5_CTX context;
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5Init(&context);
  MD5Update(&context, (const uint8_t *)selector, strlen(selector));
  MD5Final(digest, &context);
  uint64_t halves[2] = {0};
  for (int i = 0; i < MD5_DIGEST_LENGTH; i++) halves[i / 8] |= (uint64_t)digest[i] << 8 * (i % 8);
  print(out, "    // %s\n", literal(selector));
  print(out, "    if (selector[0] == 0x%016" PRIx64 "u && selector[1] == 0x%016" PRIx64 "u) {\n",
        halves[1], halves[0]);
}

static void print_selected_run(generated_file *out, const layout *self, int which) {
  const policy_class *class = self->class;
  const port_list inputs = class->policies[which].inputs, outputs = class->policies[which].outputs;
  print_selector_test(out, class->policies[which].selector);
  for (int i = 0; i < inputs.count; i++)
    print(out, "      std::memcpy(%s, %s, %zu);\n", input_of(class, which, i),
          self->arguments[find_port(class->arguments, inputs.items[i].name)],
          port_bytes(inputs.items[i]));
  print_call(out, class, which, 6);
  for (int i = 0; i < outputs.count; i++)
    print(out, "      std::memcpy(%s, %s, %zu);\n",
          self->results[find_port(class->results, outputs.items[i].name)],
          output_of(class, which, i), port_bytes(outputs.items[i]));
  print(out, "      return true;\n    }\n");
}

static void fill_run(generated_file *out, const layout *self) {
  const policy_class *class = self->class;
  if (!class->policies->selector) {
    print_call(out, class, 0, 4);
    print(out, "    return true;\n");
    return;
  }
  print(out, "    const uint64_t *selector = %s;\n",
        self->arguments[find_port(class->arguments, model_selector.name)]);
  comma_list names = {0};
  for (int i = 0; i < class->policy_count; i++) {
    print_selected_run(out, self, i);
    comma_list_add(&names, class->policies[i].selector);
  }
  print(out, "    return Fail(%s);\n",
        literal(format("the model selector is none of: %s", names.text)));
}

/* ---- The other blanks ------------------------------------------------------------------------ */

static void print_names(generated_file *out, const char *prefix, port_list ports) {
  if (!ports.count) print(out, "    static_cast<void>(name);\n");
  for (int i = 0; i < ports.count; i++)
    print(out, "    if (name == %s) return %d;\n",
          literal(format("%s%s", prefix, ports.items[i].name)), i);
}

static void print_cases(generated_file *out, const char **places, int count) {
  for (int i = 0; i < count; i++) print(out, "      case %d: return %s;\n", i, places[i]);
}

static void print_namespaces(generated_file *out, const char *name, bool opening) {
  for (const char *colon; (colon = strchr(name, ':')); name = colon + strlen("::")) {
    if (opening)
      print(out, "namespace %.*s {\n", (int)(colon - name), name);
    else
      print(out, "}\n");
  }
}

static void fill_for_policy(generated_file *out, const char *key, const policy *self, int which) {
  if (strcmp(key, "sources") == 0) print(out, "%s%s.c", which ? ", " : "", self->module);
  if (strcmp(key, "headers") == 0) print(out, "%s\n", self->header);
  if (strcmp(key, "init") == 0) print(out, "    ::%s_init(&state%d_);\n", self->module, which);
  if (strcmp(key, "states") == 0) print(out, "  ::%s_state state%d_;\n", self->module, which);
}

static void fill(generated_file *out, const char *key, const layout *self) {
  const policy_class *class = self->class;
  const port_list arguments = class->arguments, results = class->results;
  if (strcmp(key, "name") == 0) print(out, "%s", class->name);
  if (strcmp(key, "class") == 0) print(out, "%s", unqualified_name(class->name));
  if (strcmp(key, "guard") == 0) print(out, "%s_CLASS_INCLUDED", flattened_name(class->name));
  if (strcmp(key, "version") == 0) print(out, "%s", inlay_version());
  if (strcmp(key, "open_namespaces") == 0) print_namespaces(out, class->name, true);
  if (strcmp(key, "close_namespaces") == 0) print_namespaces(out, class->name, false);
  if (strcmp(key, "argument_names") == 0) print_names(out, "feed_", arguments);
  if (strcmp(key, "result_names") == 0) print_names(out, "fetch_", results);
  if (strcmp(key, "argument_cases") == 0) print_cases(out, self->arguments, arguments.count);
  if (strcmp(key, "result_cases") == 0) print_cases(out, self->results, results.count);
  if (strcmp(key, "run") == 0) fill_run(out, self);
  if (strcmp(key, "buffers") == 0 && self->buffer_words)
    print(out, "  uint64_t buffers_[%zu] = {};\n", self->buffer_words);
  if (strcmp(key, "clear_results") == 0)
    for (int i = 0; i < results.count; i++)
      print(out, "    std::memset(result_data(%d), 0, %zu);\n", i, port_bytes(results.items[i]));
  for (int i = 0; i < class->policy_count; i++) fill_for_policy(out, key, &class->policies[i], i);
}

const char *class_header(const policy_class *class) {
  const layout self = lay_out(class);
  generated_file out = {0};
  const char *rest = llvm_texts[CLASS_TEMPLATE].text;
  for (const char *blank; (blank = strstr(rest, "${"));) {
    generated_append(&out, rest, blank - rest);
    const char *key = blank + strlen("${"), *end = strchr(key, '}');
    fill(&out, format("%.*s", (int)(end - key), key), &self);
    /* A blank that starts a line stands for whole lines. */
    rest = end + 1 + (blank[-1] == '\n');
  }
  print(&out, "%s", rest);
  return out.data;
}

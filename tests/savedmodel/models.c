#include "models.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/memory.h"
#include "support/seeds.h"

typedef struct parts {
  const char *nodes, *functions, *rest, *tags;
  const char *function_nodes; /* NULL outside a function. */
  const char *function_start;
} parts;

#define APPEND(text, ...) ((text) = format("%s%s", text, format(__VA_ARGS__)))

static char *next_word(char **rest) {
  char *word;
  while ((word = strsep(rest, " ")) && !*word) continue;
  for (char *c = word; c && (c = strchr(c, '~'));) *c = ' ';
  return word;
}

static const char *type_text(const char *word) {
  static const char *const types[] = {"float", "int32", "int64", "bool", "string", "half"};
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    if (strcmp(word, types[i]) != 0) continue;
    char *name = format("DT_%s", word);
    for (char *c = name; *c; c++) *c = (char)toupper(*c);
    return name;
  }
  return NULL;
}

static const char *shape_text_of(char *sizes) {
  const char *text = sizes ? "" : "unknown_rank: true";
  for (char *size; (size = strsep(&sizes, ",[]()"));)
    if (*size) APPEND(text, "dim { size: %s } ", *size == '?' ? "-1" : size);
  return text;
}

static const char *value_text(char *word) {
  if (type_text(word)) return format("type: %s", type_text(word));
  if (*word == '{') return format("%.*s", (int)strlen(word) - 2, word + 1);
  if (*word == '@') return format("func { name: '%s' }", word + 1);
  if (*word == '[') return format("shape { %s}", shape_text_of(word));
  return format("%s: %s", *word == '\'' ? "s" : isalpha(*word) ? "b" : "i", word);
}

static const char *attribute(const char *key, const char *value) {
  return format("attr { key: '%s' value { %s } } ", key, value);
}

static const char *source_text(const char *type, char *rest) {
  const char *shape = shape_text_of(next_word(&rest)), *values = "";
  const char *dtype = attribute("dtype", format("type: %s", type_text(type)));
  if (!next_word(&rest))
    return format("op: 'Placeholder' %s%s", dtype,
                  attribute("shape", format("shape { %s}", shape)));
  for (char *word; (word = next_word(&rest));)
    APPEND(values, "%s_val: %s ", strcmp(type, "int32") == 0 ? "int" : type, word);
  const char *proto =
      format("tensor { dtype: %s tensor_shape { %s} %s}", type_text(type), shape, values);
  return format("op: 'Const' %s%s", dtype, attribute("value", proto));
}

static const char *node_text(char *rest) {
  const char *op = next_word(&rest);
  if (type_text(op)) return source_text(op, rest);
  const char *text = format("op: '%s' ", op);
  for (char *word; (word = next_word(&rest));) {
    const char *key = strsep(&word, "=");
    APPEND(text, "%s", word ? attribute(key, value_text(word)) : format("input: '%s' ", key));
  }
  return text;
}

static const char *function_start(char *rest) {
  const char *signature = format("name: '%s' ", next_word(&rest)), *results = "";
  char *word;
  while ((word = next_word(&rest)) && *word != '>')
    APPEND(signature, "input_arg { name: '%s' } ", word);
  for (int i = 0; (word = next_word(&rest)); i++) {
    bool is_effect = *word == '^';
    if (!is_effect) APPEND(signature, "output_arg { name: 'r%d' } ", i);
    APPEND(results, "%s { key: 'r%d' value: '%s' } ", is_effect ? "control_ret" : "ret", i,
           word + is_effect);
  }
  return format("signature { %s} %s", signature, results);
}

static const char *signature_text(char *rest) {
  const char *name = next_word(&rest), *side = "inputs", *ports = "";
  for (char *word; (word = next_word(&rest));) {
    const char *key = strsep(&word, "=");
    if (word)
      APPEND(ports, "%s { key: '%s' value { name: '%s' } } ", side, key, word);
    else
      side = "outputs";
  }
  return format("signature_def { key: '%s' value { %s} }\n", name, ports);
}

static void add_statement(parts *p, char *rest) {
  const char *first = next_word(&rest);
  if (!first) return;
  if (rest && *rest == '=') {
    const char *node = format("{ name: '%s' %s}\n", first, node_text(rest + 1));
    if (p->function_nodes)
      APPEND(p->function_nodes, "node_def %s", node);
    else
      APPEND(p->nodes, "node %s", node);
  } else if (strcmp(first, "def") == 0) {
    p->function_start = function_start(rest);
    p->function_nodes = "";
  } else if (strcmp(first, "end") == 0) {
    APPEND(p->functions, "function { %s\n%s}\n", p->function_start, p->function_nodes);
    p->function_nodes = NULL;
  } else if (strcmp(first, "sign") == 0) {
    APPEND(p->rest, "%s", signature_text(rest));
  } else if (strcmp(first, "restore") == 0) {
    APPEND(p->rest, "saver_def { restore_op_name: '%s' }\n", rest);
  } else if (strcmp(first, "init") == 0) {
    APPEND(p->rest, "%s", signature_text(format("__saved_model_init_op > op=%s", rest)));
  } else if (strcmp(first, "asset") == 0) {
    const char *node = next_word(&rest);
    APPEND(p->rest, "asset_file_def { tensor_info { name: '%s' } filename: '%s' }\n", node, rest);
  } else {
    EXPECT(strcmp(first, "tags") == 0, "no statement starts with '%s'", first);
    for (char *tag; (tag = next_word(&rest));) APPEND(p->tags, "tags: '%s' ", tag);
  }
}

static parts read_statements(const char *statements) {
  parts p = {.nodes = "", .functions = "", .rest = "", .tags = ""};
  for (char *rest = format("%s", statements), *one; (one = strsep(&rest, ";"));)
    add_statement(&p, one);
  APPEND(p.nodes, "library {\n%s}\n", p.functions);
  return p;
}

const char *graph_def(const char *statements) { return read_statements(statements).nodes; }

const char *meta_graph(const char *statements) {
  parts p = read_statements(statements);
  return format("meta_graphs {\nmeta_info_def { %s}\ngraph_def {\n%s}\n%s}\n",
                *p.tags ? p.tags : "tags: 'serve' ", p.nodes, p.rest);
}

static void remove_model(void *unused) {
  (void)unused;
  shell("rm -r m");
}

/* In the form that fuzz/bundle.h describes. */
static void keep_folder_as_seed(void) {
  size_t bytes;
  shell("cd m && tail -v -n +1 $(find * -type f)");
  const char *bundle = read_file(path_in_folder(".out"), &bytes);
  keep_seed("savedmodel", bundle, bytes);
}

void write_in_model(const char *name, const void *data, size_t bytes) {
  if (mkdir(path_in_folder("m"), 0700) == 0) defer(remove_model, NULL);
  mkdir(path_in_folder(format("m/%.*s", (int)strcspn(name, "/") * !!strchr(name, '/'), name)),
        0700);
  write_bytes(format("m/%s", name), data, bytes);
  if (wants_seeds()) keep_folder_as_seed();
}

void write_model(const char *statements) {
  const char *text = meta_graph(statements);
  write_in_model("saved_model.pbtxt", text, strlen(text));
}

inlay_model *open_model_folder(void) {
  inlay_model_options options = INLAY_MODEL_OPTIONS_INIT;
  options.allocator = &new_counting_allocator()->allocator;
  inlay_error error;
  inlay_model *model = inlay_model_open_with(path_in_folder("m"), &options, &error);
  EXPECT(model, "%s", error.message);
  return own_model(model);
}

void expect_rows(const char *arguments, const char *rows) {
  outcome got = shell(format("inlay run m %s --csv", arguments));
  EXPECT(got.status == 0, "%s: %s", arguments, got.err);
  assert_string_equal(strchr(got.out, '\n') + 1, format("%s\n", rows));
}

#include "fuzz/tflite_changes.h"

#include <math.h>
#include <string.h>

#include "formats/tflite/flatbuffer.h"
#include "formats/tflite/schema.h"

enum { MOST_FIELDS = 1 << 14, LARGEST_OPERAND = 256, BUILTIN_COUNT = 256, TYPE_COUNT = 20 };
enum { QUANTIZATION_SCALES = 2, QUANTIZATION_ZERO_POINTS, SPARSITY_LEVELS = 2 };

typedef enum kind {
  SIZE,
  TYPE,
  INDEX, /* Of a tensor, a buffer, a subgraph or an op's code. */
  BUILTIN,
  OPTION,
  ELEMENT, /* Of a small constant, such as a shape or an axis. */
  SCALE,
  ZERO_POINT,
  LENGTH,
  LAYOUT, /* Offsets, to tables and within them. */
  CUSTOM, /* A byte of a custom op's options. */
  KIND_COUNT
} kind;

typedef struct field {
  size_t at, width;
} field;

/* Gathers the fields of one kind. */
typedef struct survey {
  kind wanted;
  size_t count, visits;
  field fields[MOST_FIELDS];
} survey;

static void note(survey *s, kind k, size_t at, size_t width) {
  if (k == s->wanted && at && s->count < MOST_FIELDS) s->fields[s->count++] = (field){at, width};
}

static void note_scalar(survey *s, kind k, fb_table table, int slot, size_t width) {
  note(s, k, inlay_fb_field(table, slot, width), width);
  if ((size_t)slot < table.slots) note(s, LAYOUT, table.vtable + 4 + 2 * (size_t)slot, 2);
}

static fb_vector note_vector(survey *s, kind k, fb_table table, int slot, size_t width) {
  note_scalar(s, LAYOUT, table, slot, 4);
  fb_vector vector = inlay_fb_vector(table, slot, width);
  if (!vector.data) return vector;
  size_t at = (size_t)(vector.data - table.file->data);
  note(s, LENGTH, at - 4, 4);
  for (int i = 0; k == s->wanted && i < vector.count; i++) note(s, k, at + i * width, width);
  return vector;
}

/* Tables may share their children, so that a small file could take very many visits. */
static void visit_each(survey *s, fb_table parent, int slot, void (*visit)(survey *, fb_table)) {
  fb_vector tables = note_vector(s, LAYOUT, parent, slot, 4);
  for (int i = 0; i < tables.count && s->visits++ < MOST_FIELDS; i++)
    visit(s, inlay_fb_table_at(tables, i));
}

/* Without the schema, a field may be a byte, a word or a list of words. */
static void visit_options(survey *s, fb_table options) {
  for (int slot = 0; (size_t)slot < options.slots && slot < 16; slot++) {
    size_t at = inlay_fb_field(options, slot, 4);
    note_scalar(s, OPTION, options, slot, 1);
    if (at % 4 == 0) note(s, OPTION, at, 4);
    if (inlay_fb_vector(options, slot, 4).count <= 2 * INLAY_MAX_RANK)
      note_vector(s, OPTION, options, slot, 4);
  }
}

static void visit_level(survey *s, fb_table level) {
  visit_options(s, level);
  for (int slot = 3; slot <= 5; slot += 2)
    note_vector(s, ELEMENT, inlay_fb_table(level, slot), 0, 1);
}

static void visit_tensor(survey *s, fb_table tensor) {
  note_vector(s, SIZE, tensor, TENSOR_SHAPE, 4);
  note_vector(s, SIZE, tensor, TENSOR_SIGNATURE, 4);
  note_scalar(s, TYPE, tensor, TENSOR_TYPE, 1);
  note_scalar(s, INDEX, tensor, TENSOR_BUFFER, 4);
  note_scalar(s, OPTION, tensor, TENSOR_IS_VARIABLE, 1);
  fb_table quantization = inlay_fb_table(tensor, TENSOR_QUANTIZATION);
  note_vector(s, SCALE, quantization, QUANTIZATION_SCALES, 4);
  note_vector(s, ZERO_POINT, quantization, QUANTIZATION_ZERO_POINTS, 8);
  visit_options(s, inlay_fb_table(tensor, TENSOR_SPARSITY));
  visit_each(s, inlay_fb_table(tensor, TENSOR_SPARSITY), SPARSITY_LEVELS, visit_level);
}

static void visit_operator(survey *s, fb_table op) {
  note_scalar(s, INDEX, op, OPERATOR_CODE, 4);
  note_vector(s, INDEX, op, OPERATOR_INPUTS, 4);
  note_vector(s, INDEX, op, OPERATOR_OUTPUTS, 4);
  note_vector(s, INDEX, op, OPERATOR_INTERMEDIATES, 4);
  note_scalar(s, BUILTIN, op, OPERATOR_OPTIONS_TYPE, 1);
  visit_options(s, inlay_fb_table(op, OPERATOR_OPTIONS));
  visit_options(s, inlay_fb_table(op, OPERATOR_OPTIONS_2));
  note_vector(s, CUSTOM, op, OPERATOR_CUSTOM_OPTIONS, 1);
}

static void visit_subgraph(survey *s, fb_table subgraph) {
  visit_each(s, subgraph, SUBGRAPH_TENSORS, visit_tensor);
  note_vector(s, INDEX, subgraph, SUBGRAPH_INPUTS, 4);
  note_vector(s, INDEX, subgraph, SUBGRAPH_OUTPUTS, 4);
  visit_each(s, subgraph, SUBGRAPH_OPERATORS, visit_operator);
}

static void visit_code(survey *s, fb_table code) {
  note_scalar(s, BUILTIN, code, CODE_OLD_BUILTIN, 1);
  note_scalar(s, BUILTIN, code, CODE_BUILTIN, 4);
}

static void visit_buffer(survey *s, fb_table buffer) {
  fb_vector data = note_vector(s, KIND_COUNT, buffer, BUFFER_DATA, 1);
  for (int i = 0; data.count <= LARGEST_OPERAND && i + 4 <= data.count; i += 4)
    note(s, ELEMENT, (size_t)(data.data - buffer.file->data) + i, 4);
}

static void visit_mapping(survey *s, fb_table mapping) {
  note_scalar(s, INDEX, mapping, MAPPING_TENSOR, 4);
}

static void visit_signature(survey *s, fb_table signature) {
  visit_each(s, signature, SIGNATURE_INPUTS, visit_mapping);
  visit_each(s, signature, SIGNATURE_OUTPUTS, visit_mapping);
  note_scalar(s, INDEX, signature, SIGNATURE_SUBGRAPH, 4);
}

static void visit_model(survey *s, fb_table model) {
  visit_each(s, model, MODEL_CODES, visit_code);
  visit_each(s, model, MODEL_SUBGRAPHS, visit_subgraph);
  visit_each(s, model, MODEL_BUFFERS, visit_buffer);
  visit_each(s, model, MODEL_SIGNATURES, visit_signature);
}

static uint64_t value_of(const specimen *s, field f) {
  uint64_t value = 0;
  memcpy(&value, s->data + f.at, f.width);
  return value;
}

static uint64_t new_value(specimen *s, const survey *found, uint64_t old) {
  static const float scales[] = {0, -1, 1, 256, 1e-3F, 1e-12F, 1e-45F, 1e12F, 3e38F, INFINITY, NAN};
  uint64_t *random = &s->random, bits = 0;
  if (found->wanted == TYPE) return pick(random, TYPE_COUNT);
  if (found->wanted == BUILTIN) return pick(random, BUILTIN_COUNT);
  if (found->wanted == SCALE || pick(random, 16) == 0)
    return memcpy(&bits, &PICK(random, scales), sizeof *scales), bits;
  switch (pick(random, 4)) {
    case 0: return old + (pick(random, 2) ? 1 : -1);
    case 1: return value_of(s, found->fields[pick(random, found->count)]);
    default: return (uint64_t)awkward_number(random);
  }
}

bool change_tflite_field(specimen *s) {
  static const kind often[] = {SIZE,       SIZE,   SIZE,   SIZE,   TYPE,    TYPE,    INDEX,   INDEX,
                               BUILTIN,    OPTION, OPTION, OPTION, ELEMENT, ELEMENT, ELEMENT, SCALE,
                               ZERO_POINT, LENGTH, LENGTH, LAYOUT, CUSTOM,  CUSTOM};
  static survey found;
  found.count = 0;
  for (int tries = 0; !found.count; tries++) {
    if (tries == KIND_COUNT) return false;
    found.wanted = PICK(&s->random, often);
    found.visits = 0;
    visit_model(&found, inlay_fb_root(&(fb_file){s->data, s->bytes, false}));
  }
  field chosen = found.fields[pick(&s->random, found.count)];
  uint64_t old = value_of(s, chosen), value = new_value(s, &found, old);
  size_t odds = found.wanted == BUILTIN ? 1 : found.wanted <= TYPE ? 2 : 8;
  if (pick(&s->random, odds) == 0)
    for (size_t i = 0; i < found.count; i++)
      if (value_of(s, found.fields[i]) == old)
        memcpy(s->data + found.fields[i].at, &value, found.fields[i].width);
  memcpy(s->data + chosen.at, &value, chosen.width);
  return true;
}

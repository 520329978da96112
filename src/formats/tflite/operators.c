/* An operator's table: finding its row, and checking it against that. */
#include <stdio.h>
#include <string.h>

#include "formats/tflite/reading.h"
#include "formats/tflite/rows.h"
#include "ops/complex.h"

enum { BUILTIN_CUSTOM = 32 };

static const tflite_row *const families[] = {
    inlay_tflite_circle_rows,    inlay_tflite_control_rows,     inlay_tflite_convolution_rows,
    inlay_tflite_detection_rows, inlay_tflite_elementwise_rows, inlay_tflite_image_rows,
    inlay_tflite_index_rows,     inlay_tflite_layer_rows,       inlay_tflite_lstm_rows,
    inlay_tflite_pattern_rows,   inlay_tflite_quantized_rows,   inlay_tflite_random_rows,
    inlay_tflite_reduction_rows, inlay_tflite_rnn_rows,         inlay_tflite_table_rows,
    inlay_tflite_shape_rows,     inlay_tflite_slice_rows,       inlay_tflite_spectrum_rows,
};

const tflite_row *inlay_tflite_family(size_t index) {
  return index < INLAY_COUNT(families) ? families[index] : NULL;
}

typedef struct tflite_code {
  const char *name;
  const tflite_row *row, *quantized_row;
  bool custom;
} tflite_code;

/* What an instruction keeps until it is traced. */
typedef struct {
  const tflite_row *row;
  fb_file file;
  fb_table options;
  fb_vector custom_options;
  const inlay_function *function;
  fb_vector intermediates;
} tflite_details;

static const tflite_row *find_row(const char *name, unsigned kind) {
  for (size_t i = 0; i < INLAY_COUNT(families); i++)
    for (const tflite_row *row = families[i]; row->name; row++)
      if ((row->flags & (TFLITE_QUANTIZED | TFLITE_CUSTOM)) == kind && strcmp(row->name, name) == 0)
        return row;
  return NULL;
}

inlay_value *inlay_tflite_build_plain(const tflite_op *op) {
  const tflite_row *row = find_row(op->site->instruction->info.name, 0);
  tflite_op plain = *op;
  plain.variant = row->variant;
  return row->build(&plain);
}

const inlay_tensor *inlay_tflite_intermediate(const tflite_op *op, int index) {
  const tflite_details *details = op->site->instruction->options;
  if (index >= details->intermediates.count) return NULL;
  int64_t tensor = inlay_fb_integer_at(details->intermediates, index, 4);
  bool exists = tensor >= 0 && tensor < details->function->info.tensor_count;
  return exists ? &details->function->tensors[tensor] : NULL;
}

static inlay_status read_code(tflite_reader *r, fb_table table, tflite_code *code) {
  /* The first field was too small, so newer files have both. Circle's own are negative. */
  int old = fb_byte(table, CODE_OLD_BUILTIN), builtin = fb_int(table, CODE_BUILTIN);
  if (builtin >= 0) builtin = old < 0 ? old : inlay_max(old, builtin);
  code->custom = builtin == BUILTIN_CUSTOM;
  code->name =
      code->custom ? inlay_fb_string(table, CODE_CUSTOM) : inlay_tflite_builtin_name(builtin);
  if (code->name) {
    unsigned kind = code->custom ? TFLITE_CUSTOM : 0;
    code->row = find_row(code->name, kind);
    code->quantized_row = find_row(code->name, kind | TFLITE_QUANTIZED);
    return INLAY_OK;
  }
  char *name;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&name, 24, 1));
  (void)snprintf(name, 24, "BUILTIN_%d", builtin);
  code->name = name;
  return INLAY_OK;
}

inlay_status inlay_tflite_read_codes(tflite_reader *r, fb_vector codes) {
  r->code_count = codes.count;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&r->codes, codes.count, sizeof *r->codes));
  for (int i = 0; i < codes.count; i++)
    INLAY_TRY(read_code(r, inlay_fb_table_at(codes, i), &r->codes[i]));
  return INLAY_OK;
}

fb_table inlay_tflite_options(const inlay_instruction *instruction) {
  return ((const tflite_details *)instruction->options)->options;
}

static void saturate_int4_outputs(inlay_site *site) {
  for (int i = 0; i < site->output_count && inlay_ok(site->b); i++) {
    inlay_value *y = site->outputs[i];
    if (y && y->form.type == INLAY_INT8 && inlay_declared_output(site, i)->is_int4)
      site->outputs[i] = inlay_clamp_encoded(site->b, y, inlay_make_encoding(INLAY_INT8, 1, 0),
                                             (inlay_range){-8, 7});
  }
}

static void build_instruction(inlay_site *site) {
  const tflite_details *details = site->instruction->options;
  fb_file file = details->file; /* The model never changes, so the mark of damage is a copy's. */
  tflite_op op = {site->b,
                  site,
                  site->inputs,
                  details->options,
                  details->row->variant,
                  details->custom_options};
  op.options.file = op.custom_options.file = &file;
  inlay_value *first = details->row->build(&op);
  if (site->output_count) site->outputs[0] = first;
  saturate_int4_outputs(site);
  if (file.damaged)
    inlay_refuse(site->b, INLAY_BAD_MODEL,
                 "its options point outside the file; copy or convert it again");
}

static inlay_status check_operands(tflite_reader *r, const tflite_row *row,
                                   const inlay_op_info *info) {
  int required =
      row->optional == TFLITE_MANY ? inlay_max(info->input_count, row->required) : row->required;
  if (info->input_count < required || info->input_count > required + inlay_max(row->optional, 0))
    return inlay_tflite_damaged(r, "it cannot have %d inputs", info->input_count);
  for (int i = 0; i < required; i++)
    if (info->inputs[i] < 0) return inlay_tflite_damaged(r, "its input %d is missing", i);
  if (row->outputs == TFLITE_ANY) return INLAY_OK;
  if (row->outputs == TFLITE_MANY ? !info->output_count : info->output_count != row->outputs)
    return inlay_tflite_damaged(r, "it cannot have %d outputs", info->output_count);
  return INLAY_OK;
}

static bool is_quantized(const inlay_tensor *tensor) { return tensor->quantization != NULL; }
static bool is_complex(const inlay_tensor *tensor) {
  return inlay_type_is_complex(tensor->form.type);
}
static bool is_string(const inlay_tensor *tensor) { return tensor->form.type == INLAY_STRING; }
static bool is_variant(const inlay_tensor *tensor) { return tensor->form.type == INLAY_VARIANT; }
static bool is_unsized(const inlay_tensor *tensor) {
  return !inlay_form_element_bytes(&tensor->form);
}

static bool is_unsized_data(const inlay_tensor *tensor) {
  return tensor->form.type != INLAY_RESOURCE && tensor->form.type != INLAY_VARIANT &&
         is_unsized(tensor);
}

static bool any_operand(const inlay_function *function, const inlay_op_info *info,
                        bool (*test)(const inlay_tensor *)) {
  for (int i = 0; i < info->input_count + info->output_count; i++) {
    int index = inlay_operand_at(info, i);
    if (index >= 0 && test(&function->tensors[index])) return true;
  }
  return false;
}

inlay_status inlay_tflite_read_operator(tflite_reader *r, fb_table table,
                                        const inlay_function *function,
                                        inlay_instruction *instruction) {
  inlay_op_info *info = &instruction->info;
  int index = fb_int(table, OPERATOR_CODE), tensors = function->info.tensor_count;
  info->name = "unknown";
  if (index < 0 || index >= r->code_count)
    return inlay_tflite_damaged(r, "it names operator code %d, but there are %d", index,
                                r->code_count);
  const tflite_code *code = &r->codes[index];
  info->name = code->name;
  INLAY_TRY(inlay_tflite_read_indices(r, inlay_fb_vector(table, OPERATOR_INPUTS, 4), -1, tensors,
                                      &info->inputs, &info->input_count));
  INLAY_TRY(inlay_tflite_read_indices(r, inlay_fb_vector(table, OPERATOR_OUTPUTS, 4), 0, tensors,
                                      &info->outputs, &info->output_count));
  bool quantized = any_operand(function, info, is_quantized);
  const tflite_row *row = quantized && code->quantized_row ? code->quantized_row : code->row;
  if (!row) {
    info->unsupported = code->custom ? "a custom op" : "a builtin that inlay lacks";
    if (code->custom && r->extension)
      return r->extension->read(r, inlay_fb_vector(table, OPERATOR_CUSTOM_OPTIONS, 1), function,
                                instruction);
    return INLAY_OK;
  }
  INLAY_TRY(check_operands(r, row, info));
  if (quantized && !(row->flags & (TFLITE_MOVES | TFLITE_QUANTIZED)))
    info->unsupported = "not for quantized tensors";
  if (any_operand(function, info, row->flags & TFLITE_HANDLES ? is_unsized_data : is_unsized))
    info->unsupported = "not for resources or packed tensors";
  if (!(row->flags & TFLITE_LINKS) && any_operand(function, info, is_variant))
    info->unsupported = "not for variants";
  if (!(row->flags & (TFLITE_COMPLEX | TFLITE_MOVES | TFLITE_HANDLES)) &&
      any_operand(function, info, is_complex))
    info->unsupported = "not for complex numbers";
  if (!(row->flags & TFLITE_STRINGS) && any_operand(function, info, is_string))
    info->unsupported = "not for strings";
  for (int i = 0; i < info->input_count; i++)
    if (info->inputs[i] >= 0 && function->tensors[info->inputs[i]].block_scales &&
        (i != 1 || !(row->flags & TFLITE_BLOCKS)))
      info->unsupported = "not for weights quantized in blocks";

  tflite_details *details;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&details, 1, sizeof *details));
  *details = (tflite_details){.row = row,
                              .file = r->file,
                              .function = function,
                              .intermediates = inlay_fb_vector(table, OPERATOR_INTERMEDIATES, 4)};
  if (row->options && (uint8_t)fb_byte(table, OPERATOR_OPTIONS_TYPE) == row->options)
    details->options = inlay_fb_table(table, OPERATOR_OPTIONS);
  if (code->custom) details->custom_options = inlay_fb_vector(table, OPERATOR_CUSTOM_OPTIONS, 1);
  instruction->build = build_instruction;
  instruction->options = details;
  if (row->flags & TFLITE_LINKS)
    return inlay_tflite_link(r, table, row->variant, details->options, instruction);
  return INLAY_OK;
}

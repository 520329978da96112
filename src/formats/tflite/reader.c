/* The file as a whole: its subgraphs and signatures. */
#include "formats/tflite/reader.h"

#include <string.h>

#include "formats/foreign.h"
#include "formats/tflite/reading.h"

inlay_status inlay_tflite_damaged(tflite_reader *r, const char *format, ...) {
  va_list list;
  va_start(list, format);
  inlay_failv(r->error, INLAY_BAD_MODEL, format, list);
  va_end(list);
  inlay_error_append(r->error, "; the file is damaged, so copy or convert it again");
  return INLAY_BAD_MODEL;
}

inlay_status inlay_tflite_allocate(tflite_reader *r, void *items, size_t count, size_t size) {
  if (r->pool->total + (uint64_t)count * size >
      INLAY_MAX_GROWTH * (uint64_t)r->file.bytes + INLAY_MIB(INLAY_MAX_TFLITE_READING_MIB))
    return inlay_fail(r->error, INLAY_LIMIT,
                      "its tables unfold to past the limit of %d MiB and %d times the file's size; "
                      "convert it again",
                      INLAY_MAX_TFLITE_READING_MIB, INLAY_MAX_GROWTH);
  void *room = inlay_pool_array(r->pool, count, size);
  memcpy(items, (void *)&room, sizeof room);
  return room ? INLAY_OK : inlay_fail_memory(r->error);
}

inlay_status inlay_tflite_read_indices(tflite_reader *r, fb_vector list, int least,
                                       int tensor_count, const int32_t **indices, int *count) {
  int32_t *read;
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&read, list.count, sizeof *read));
  for (int i = 0; i < list.count; i++) {
    read[i] = inlay_fb_integer_at(list, i, 4);
    if (read[i] < least || read[i] >= tensor_count)
      return inlay_tflite_damaged(r, "it names tensor %d, but there are %d", read[i], tensor_count);
  }
  *indices = read;
  *count = list.count;
  return INLAY_OK;
}

static inlay_status read_tensors(tflite_reader *r, fb_vector tables, inlay_function *function) {
  for (int pass = 0; pass < 2; pass++)
    for (int i = 0; i < tables.count; i++) {
      inlay_tensor *tensor = &function->tensors[i];
      fb_table table = inlay_fb_table_at(tables, i);
      inlay_status status = pass ? inlay_tflite_read_blocks(r, table, function, tensor)
                                 : inlay_tflite_read_tensor(r, table, tensor);
      if (status != INLAY_OK)
        return inlay_error_prefix(r->error, "tensor %d '%.200s'", i, tensor->name), status;
    }
  return INLAY_OK;
}

static inlay_status read_subgraph(tflite_reader *r, fb_table table, inlay_function *function) {
  fb_vector tensors = inlay_fb_vector(table, SUBGRAPH_TENSORS, 4);
  fb_vector operators = inlay_fb_vector(table, SUBGRAPH_OPERATORS, 4);
  inlay_subgraph_info *info = &function->info;
  *info = (inlay_subgraph_info){.name = inlay_fb_string(table, SUBGRAPH_NAME),
                                .tensor_count = tensors.count,
                                .op_count = operators.count};
  INLAY_TRY(
      inlay_tflite_allocate(r, (void *)&function->tensors, tensors.count, sizeof(inlay_tensor)));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&function->instructions, operators.count,
                                  sizeof(inlay_instruction)));
  INLAY_TRY(read_tensors(r, tensors, function));
  INLAY_TRY(inlay_tflite_read_indices(r, inlay_fb_vector(table, SUBGRAPH_INPUTS, 4), 0,
                                      tensors.count, &info->inputs, &info->input_count));
  INLAY_TRY(inlay_tflite_read_indices(r, inlay_fb_vector(table, SUBGRAPH_OUTPUTS, 4), 0,
                                      tensors.count, &info->outputs, &info->output_count));
  for (int i = 0; i < operators.count; i++) {
    inlay_instruction *instruction = &function->instructions[i];
    inlay_status status =
        inlay_tflite_read_operator(r, inlay_fb_table_at(operators, i), function, instruction);
    if (status != INLAY_OK)
      return inlay_error_prefix(r->error, "op %d (%.80s)", i, instruction->info.name), status;
  }
  return inlay_tflite_find_set_rows(r, function);
}

/* Gives each of a subgraph's inputs, or outputs, the name that the signature has for its tensor. */
static inlay_status read_names(tflite_reader *r, fb_vector mappings, const int32_t *ports,
                               int count, int tensor_count, const char *const **result) {
  const char **names;
  int *first, *next; /* The ports of each tensor that still lack a name, numbered from 1. */
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&names, count, sizeof *names));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&first, (size_t)tensor_count + count + mappings.count,
                                  sizeof *first));
  next = first + tensor_count;
  for (int i = count - 1; i >= 0; i--) next[i] = first[ports[i]], first[ports[i]] = i + 1;
  for (int i = 0; i < mappings.count; i++) {
    fb_table mapping = inlay_fb_table_at(mappings, i);
    int tensor = fb_int(mapping, MAPPING_TENSOR);
    if (tensor < 0 || tensor >= tensor_count)
      return inlay_tflite_damaged(r, "a signature names tensor %d, but there are %d", tensor,
                                  tensor_count);
    int port = first[tensor] - 1;
    if (port < 0) continue;
    names[port] = inlay_fb_string(mapping, MAPPING_NAME);
    first[tensor] = next[port];
  }
  *result = names;
  return INLAY_OK;
}

static inlay_status read_signature(tflite_reader *r, fb_table table,
                                   inlay_signature_info *signature) {
  signature->name = inlay_fb_string(table, SIGNATURE_KEY);
  signature->subgraph = fb_int(table, SIGNATURE_SUBGRAPH);
  if (signature->subgraph < 0 || signature->subgraph >= r->program->info.subgraph_count)
    return inlay_tflite_damaged(r, "signature '%.200s' names subgraph %d, which is missing",
                                signature->name, signature->subgraph);
  const inlay_subgraph_info *info = &r->program->functions[signature->subgraph].info;
  INLAY_TRY(read_names(r, inlay_fb_vector(table, SIGNATURE_INPUTS, 4), info->inputs,
                       info->input_count, info->tensor_count, &signature->input_names));
  return read_names(r, inlay_fb_vector(table, SIGNATURE_OUTPUTS, 4), info->outputs,
                    info->output_count, info->tensor_count, &signature->output_names);
}

static inlay_status read_model(tflite_reader *r, fb_table model) {
  inlay_program *program = r->program;
  fb_vector subgraphs = inlay_fb_vector(model, MODEL_SUBGRAPHS, 4);
  fb_vector signatures = inlay_fb_vector(model, MODEL_SIGNATURES, 4);
  r->buffers = inlay_fb_vector(model, MODEL_BUFFERS, 4);
  if (!r->circle && fb_int(model, MODEL_VERSION) != TFLITE_VERSION)
    return inlay_tflite_damaged(r, "its schema version is %d, not 3", fb_int(model, MODEL_VERSION));
  if (!subgraphs.count) return inlay_tflite_damaged(r, "it has no subgraph");
  *program = (inlay_program){
      .info = {r->circle ? "circle" : "tflite", r->file.bytes, .subgraph_count = subgraphs.count},
      .signature_count = signatures.count};
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&r->buffer_data, r->buffers.count, sizeof(void *)));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&program->functions, subgraphs.count,
                                  sizeof(inlay_function)));
  INLAY_TRY(inlay_tflite_allocate(r, (void *)&program->signatures, signatures.count,
                                  sizeof(inlay_signature_info)));
  INLAY_TRY(inlay_tflite_read_codes(r, inlay_fb_vector(model, MODEL_CODES, 4)));
  for (int i = 0; i < subgraphs.count; i++) {
    inlay_status status = read_subgraph(r, inlay_fb_table_at(subgraphs, i), &program->functions[i]);
    if (status != INLAY_OK) return inlay_error_prefix(r->error, "subgraph %d", i), status;
  }
  for (int i = 0; i < signatures.count; i++)
    INLAY_TRY(read_signature(r, inlay_fb_table_at(signatures, i), &program->signatures[i]));
  return inlay_tflite_check_calls(r);
}

inlay_status inlay_read_tflite(inlay_pool *pool, const void *data, size_t bytes,
                               const struct tflite_extension *extension, inlay_program *program,
                               inlay_error *error) {
  const char *mark = bytes < 8 ? "none" : (const char *)data + 4;
  bool circle = memcmp(mark, CIRCLE_MARK, 4) == 0;
  if (!circle && memcmp(mark, TFLITE_MARK, 4) != 0) {
    const char *kind = inlay_describe_foreign(data, bytes);
    return inlay_fail(
        error, INLAY_BAD_MODEL, "not a .tflite model: the file is %s",
        kind ? kind : "of another kind, without the mark 'TFL3' or 'CIR0'; check the path");
  }
  tflite_reader r = {.extension = extension,
                     .file = {data, bytes, false},
                     .circle = circle,
                     .pool = pool,
                     .program = program,
                     .error = error};
  inlay_status status = read_model(&r, inlay_fb_root(&r.file));
  /* Any other complaint may only be a result of this. */
  if (r.file.damaged)
    return inlay_tflite_damaged(&r, "it points past its %zu bytes, as a truncated file does",
                                bytes);
  return status;
}

/* A tensor of strings is their count, then where each starts and where the last ends, all as int32,
 * and then their bytes. */
#include "internal.h"

static int32_t word(const TfLiteTensor *tensor, size_t index) {
  int32_t value;
  memcpy(&value, tensor->data.raw + index * sizeof value, sizeof value);
  return value;
}

static size_t header_bytes(size_t count) { return (count + 2) * sizeof(int32_t); }

int TfLiteOpaqueTensorGetStringCount(const TfLiteOpaqueTensor *tensor) {
  if (!tensor->data.data || tensor->bytes < header_bytes(0)) return 0;
  int32_t count = word(tensor, 0);
  return count > 0 && header_bytes(count) <= tensor->bytes ? count : 0;
}

TfLiteStatus TfLiteOpaqueTensorGetString(const TfLiteOpaqueTensor *tensor, int index,
                                         const char **text, int *length) {
  if (index < 0 || index >= TfLiteOpaqueTensorGetStringCount(tensor)) return kTfLiteError;
  int32_t start = word(tensor, index + 1), end = word(tensor, index + 2);
  if (start < 0 || end < start || (size_t)end > tensor->bytes) return kTfLiteError;
  *text = tensor->data.raw + start;
  *length = end - start;
  return kTfLiteOk;
}

TfLiteStatus measure_strings(const TfLiteTensor *tensor, size_t *longest, const reporter *to) {
  int count = TfLiteOpaqueTensorGetStringCount(tensor);
  double elements = 1;
  for (int axis = 0; axis < TfLiteTensorNumDims(tensor); axis++)
    elements *= tensor->dims->data[axis];
  if (count != elements)
    return report(to, "tensor '%s' holds %d strings, but its shape needs %.0f; write them first",
                  tensor->name, count, elements);
  *longest = 0;
  for (int i = 0, length; i < count; i++) {
    const char *text;
    if (TfLiteOpaqueTensorGetString(tensor, i, &text, &length) != kTfLiteOk)
      return report(to, "string %d of tensor '%s' lies outside the tensor's %zu bytes", i,
                    tensor->name, tensor->bytes);
    if ((size_t)length > *longest) *longest = length;
  }
  return kTfLiteOk;
}

typedef const char *string_reader(const void *source, size_t index, size_t *length);

/* The strings may lie in the tensor's present data. */
static bool write_strings(TfLiteTensor *tensor, size_t count, string_reader *read,
                          const void *source) {
  size_t bytes = header_bytes(count), length;
  for (size_t i = 0; i < count && bytes <= INT32_MAX; i++)
    read(source, i, &length), bytes += length;
  int32_t *words = bytes <= INT32_MAX ? malloc(bytes) : NULL;
  if (!words) return false;
  words[0] = (int32_t)count;
  words[1] = (int32_t)header_bytes(count);
  for (size_t i = 0; i < count; i++) {
    const char *text = read(source, i, &length);
    if (length) memcpy((char *)words + words[i + 1], text, length);
    words[i + 2] = words[i + 1] + (int32_t)length;
  }
  TfLiteTensorDataFree(tensor);
  tensor->allocation_type = kTfLiteDynamic;
  tensor->data.data = words;
  tensor->bytes = bytes;
  return true;
}

static const char *read_tensor(const void *source, size_t index, size_t *length) {
  return inlay_tensor_string(source, index, length);
}

bool mirror_strings(TfLiteTensor *tensor, const inlay_tensor *source) {
  return write_strings(tensor, inlay_tensor_count(source), read_tensor, source);
}

typedef struct string_list {
  const char *const *texts;
  const int *lengths;
} string_list;

static const char *read_list(const void *source, size_t index, size_t *length) {
  const string_list *list = source;
  *length = (unsigned)list->lengths[index]; /* A negative one is then too long. */
  return list->texts[index];
}

/* It also makes the tensor a vector. */
TfLiteStatus TfLiteOpaqueTensorWriteStrings(TfLiteOpaqueTensor *tensor, const char *const *texts,
                                            int count, const int *lengths) {
  TfLiteIntArray *dims = count < 0 ? NULL : TfLiteIntArrayCreate(1);
  if (!dims || !write_strings(tensor, count, read_list, &(string_list){texts, lengths}))
    return TfLiteIntArrayFree(dims), kTfLiteError;
  dims->data[0] = count;
  TfLiteIntArrayFree(tensor->dims);
  tensor->dims = dims;
  return kTfLiteOk;
}

TfLiteStatus TfLiteOpaqueTensorWriteString(TfLiteOpaqueTensor *tensor, const char *text,
                                           int length) {
  return TfLiteOpaqueTensorWriteStrings(tensor, &text, 1, &length);
}

#include "arrays/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arrays/strings.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8, DATA_ALIGNMENT = 64 };

static char host_byte_order(void) {
  const uint16_t one = 1;
  return *(const char *)&one ? '<' : '>';
}

/* ---- The header, a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } ---
 */

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }

/* Returns the text from the key's value onward, or "". */
static const char *find_value(const char *header, const char *key) {
  const char *at = strstr(header, key);
  if (!at) return "";
  at += strlen(key);
  if (*at != '\'' && *at != '"') return "";
  at = skip_spaces(at + 1);
  return *at == ':' ? skip_spaces(at + 1) : "";
}

/* `room` is how many elements the file could hold, which lifts the limit for one that is mapped. */
static bool parse_shape(const char *text, uint64_t room, const char *where, array_shape *shape) {
  *shape = (array_shape){0};
  if (*text != '(') return FAIL("%s: the .npy header has no shape; save the array again", where);
  /* Empty axes count as 1, so that an empty array cannot claim endless samples. */
  uint64_t extent = 1;
  for (text = skip_spaces(text + 1); *text != ')';) {
    if (*text < '0' || *text > '9')
      return FAIL("%s: the .npy header has a damaged shape; save the array again", where);
    if (shape->rank == ARRAY_MAX_RANK)
      return FAIL("%s: the array has more axes than the limit of %d", where, ARRAY_MAX_RANK);
    char *end;
    uint64_t size = strtoull(text, &end, 10);
    if (size > (room > MAX_FILE_BYTES ? room : MAX_FILE_BYTES) / extent)
      return FAIL("%s: the array's shape is over the limit of %d GiB", where, MAX_FILE_GIB);
    if (size) extent *= size;
    shape->sizes[shape->rank++] = (int64_t)size;
    text = skip_spaces(end + (*end == 'L')); /* Python 2 wrote 3L. */
    if (*text == ',') text = skip_spaces(text + 1);
  }
  return true;
}

typedef struct encoding {
  bool is_swapped, is_unicode, is_fortran;
} encoding;

/* Bytes, as S12, or UTF-32, as U12. */
static bool parse_string_type(const char *code, array *values, encoding *stored) {
  if (*code != 'S' && *code != 'U') return false;
  char *end;
  uint64_t length = strtoull(code + 1, &end, 10);
  stored->is_unicode = *code == 'U';
  values->type = INLAY_STRING;
  values->string_bytes = length * (stored->is_unicode ? 4 : 1);
  return !*end && length && length <= INT32_MAX / 4;
}

static bool parse_type(const char *text, const char *where, array *values, encoding *stored) {
  if (*text == '[')
    return FAIL("%s: the array has named fields; save each as an array of its own", where);
  if (*text != '\'' && *text != '"')
    return FAIL("%s: the .npy header has no type; save the array again", where);
  const char *descr = format("%.*s", (int)strcspn(text + 1, "'\""), text + 1);
  *stored = (encoding){.is_swapped = *descr == (host_byte_order() == '<' ? '>' : '<')};
  const char *code = descr + strspn(descr, "<>|=");
  if (parse_string_type(code, values, stored)) return true;
  inlay_type *type = &values->type;
  for (*type = INLAY_FLOAT32; *type <= INLAY_COMPLEX128; ++*type) {
    char expected[8];
    snprintf(expected, sizeof expected, "%c%zu", kind_of(*type), inlay_type_size(*type));
    if (*type != INLAY_BFLOAT16 && strcmp(code, expected) == 0) return true;
  }
  return FAIL(
      "%s: the array's type, %s, holds neither numbers nor strings; convert it with astype(), such "
      "as to float32",
      where, descr);
}

/* ---- The data -------------------------------------------------------------------------------- */

static void swap_bytes(array *values, encoding stored) {
  size_t size = inlay_type_size(values->type) / (kind_of(values->type) == KIND_COMPLEX ? 2 : 1);
  if (values->type == INLAY_STRING) size = stored.is_unicode ? 4 : 1;
  char *end = values->data + array_bytes(values);
  for (char *part = values->data; part < end; part += size) {
    for (size_t low = 0, high = size - 1; low < high; low++, high--) {
      char byte = part[low];
      part[low] = part[high];
      part[high] = byte;
    }
  }
}

static array to_row_major(const array *columns) {
  array rows = array_like(columns);
  size_t size = array_item_bytes(&rows), count = shape_count(rows.shape);
  for (size_t from = 0; from < count; from++) {
    size_t to = 0, rest = from;
    for (int axis = 0; axis < rows.shape.rank; axis++) {
      size_t length = (size_t)rows.shape.sizes[axis];
      to = to * length + rest % length;
      rest /= length;
    }
    memcpy(rows.data + to * size, columns->data + from * size, size);
  }
  return rows;
}

/* Points `values` at the data as it is stored, which it does not read. */
static bool parse_header(char *bytes, size_t size, const char *where, array *values,
                         encoding *stored) {
  if (size < LENGTH_OFFSET + 4 || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
    return FAIL("%s: not in NumPy's .npy format; write it with numpy.save()", where);
  int version = (unsigned char)bytes[MAGIC_BYTES];
  if (version < 1 || version > 3)
    return FAIL("%s: .npy version %d is unknown; inlay reads 1 to 3", where, version);

  size_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4), length = 0;
  for (size_t i = start; i-- > LENGTH_OFFSET;) length = length << 8 | (unsigned char)bytes[i];
  if (length > size - start || length > NPY_MAX_HEADER_BYTES - start)
    return FAIL("%s: the .npy header is damaged or cut short; save the array again", where);
  const char *header = format("%.*s", (int)length, bytes + start);

  if (!parse_type(find_value(header, "descr"), where, values, stored) ||
      !parse_shape(find_value(header, "shape"), size / array_item_bytes(values), where,
                   &values->shape))
    return false;
  const char *order = find_value(header, "fortran_order");
  stored->is_fortran = strncmp(order, "True", 4) == 0;
  if (!stored->is_fortran && strncmp(order, "False", 5) != 0)
    return FAIL("%s: the .npy header has no fortran_order; save the array again", where);

  values->data = bytes + start + length;
  size_t present = size - start - length;
  if (present != array_bytes(values))
    return FAIL("%s: %s %s takes %zu bytes, but the file has %zu; save the array again", where,
                inlay_type_name(values->type), shape_text(values->shape), array_bytes(values),
                present);
  return true;
}

bool npy_check_header(char *bytes, size_t size, const char *where) {
  return parse_header(bytes, size, where, &(array){0}, &(encoding){0});
}

static bool parse(char *bytes, size_t size, bool is_read_only, const char *where, array *values) {
  encoding stored;
  if (!parse_header(bytes, size, where, values, &stored)) return false;
  if (is_read_only && (stored.is_swapped || stored.is_unicode))
    values->data = memcpy(allocate(array_bytes(values), 1), values->data, array_bytes(values));
  if (stored.is_swapped) swap_bytes(values, stored);
  if (stored.is_unicode) array_encode_utf8(values);
  if (stored.is_fortran) *values = to_row_major(values);
  return true;
}

bool npy_parse(char *bytes, size_t size, const char *where, array *values) {
  return parse(bytes, size, false, where, values);
}

bool npy_map(const char *path, array *values) {
  int descriptor = open(path, O_RDONLY | O_NONBLOCK);
  if (descriptor < 0) return FAIL("cannot open %s: %s", path, strerror(errno));
  struct stat file = {0};
  char *bytes = NULL;
  if (fstat(descriptor, &file) == 0 && file.st_size > 0)
    bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  int cause = errno;
  close(descriptor);
  if (bytes == MAP_FAILED) return FAIL("cannot map %s: %s", path, strerror(cause));
  return parse(bytes, bytes ? (size_t)file.st_size : 0, true, path, values);
}

npy_parts npy_encode(array values) {
  if (values.type == INLAY_BFLOAT16) array_convert(&values, INLAY_FLOAT32, "");
  const char *sizes = shape_text(values.shape);
  size_t item_bytes = array_item_bytes(&values);
  bool has_order = item_bytes > 1 && values.type != INLAY_STRING;
  const char *dict = format("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%.*s%s), }",
                            has_order ? host_byte_order() : '|', kind_of(values.type), item_bytes,
                            (int)strlen(sizes) - 2, sizes + 1, values.shape.rank == 1 ? "," : "");

  size_t start = LENGTH_OFFSET + 2;
  size_t total = ((start + strlen(dict)) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT;
  size_t length = total - start;
  char *header = format(MAGIC "%c%c%c%c%-*s\n", 1, 0, (int)(length & 0xff), (int)(length >> 8),
                        (int)length - 1, dict);
  return (npy_parts){header, values.data, total, array_bytes(&values)};
}

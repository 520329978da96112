#include "arrays/number.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "arrays/half.h"
#include "base/text.h"

typedef union element {
  uint8_t u8;
  uint16_t u16;
  uint32_t u32;
  uint64_t u64;
  float f32[2];
  double f64[2];
} element;

number_kind kind_of(inlay_type type) {
  switch (type) {
    case INLAY_FLOAT16:
    case INLAY_BFLOAT16:
    case INLAY_FLOAT32:
    case INLAY_FLOAT64: return KIND_FLOAT;
    case INLAY_INT8:
    case INLAY_INT16:
    case INLAY_INT32:
    case INLAY_INT64: return KIND_SIGNED;
    case INLAY_UINT8:
    case INLAY_UINT16:
    case INLAY_UINT32:
    case INLAY_UINT64: return KIND_UNSIGNED;
    case INLAY_BOOL: return KIND_BOOL;
    case INLAY_COMPLEX64:
    case INLAY_COMPLEX128: return KIND_COMPLEX;
    case INLAY_STRING: return KIND_STRING;
    default: return KIND_NONE;
  }
}

static number whole_number(bool negative, uint64_t magnitude) {
  double real = negative ? -(double)magnitude : (double)magnitude;
  return (number){.real = real, .is_integer = true, .magnitude = magnitude};
}

number number_of_real(double value) { return (number){.real = value}; }

number number_of_integer(int64_t value) {
  return whole_number(value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static uint64_t all_ones(inlay_type type) { return UINT64_MAX >> (64 - 8 * inlay_type_size(type)); }

static uint64_t largest_integer(inlay_type type) {
  return type == INLAY_BOOL ? 1 : all_ones(type) >> (kind_of(type) == KIND_SIGNED);
}

static number decode_integer(inlay_type type, element stored) {
  size_t size = inlay_type_size(type);
  uint64_t bits = size == 1   ? stored.u8
                  : size == 2 ? stored.u16
                  : size == 4 ? stored.u32
                              : stored.u64;
  bool negative = bits > largest_integer(type);
  return whole_number(negative, negative ? -bits & all_ones(type) : bits);
}

static number decode(inlay_type type, element stored) {
  switch (type) {
    case INLAY_FLOAT16: return number_of_real(half_decode(FLOAT16_FRACTION_BITS, stored.u16));
    case INLAY_BFLOAT16: return number_of_real(half_decode(BFLOAT16_FRACTION_BITS, stored.u16));
    case INLAY_FLOAT32: return number_of_real(stored.f32[0]);
    case INLAY_FLOAT64: return number_of_real(stored.f64[0]);
    case INLAY_COMPLEX64: return (number){.real = stored.f32[0], .imaginary = stored.f32[1]};
    case INLAY_COMPLEX128: return (number){.real = stored.f64[0], .imaginary = stored.f64[1]};
    case INLAY_BOOL: return whole_number(false, stored.u8 != 0);
    default: return decode_integer(type, stored);
  }
}

static element encode_float(inlay_type type, number value) {
  switch (type) {
    case INLAY_FLOAT16: return (element){.u16 = half_encode(FLOAT16_FRACTION_BITS, value.real)};
    case INLAY_BFLOAT16: return (element){.u16 = half_encode(BFLOAT16_FRACTION_BITS, value.real)};
    case INLAY_FLOAT32:
    case INLAY_COMPLEX64: return (element){.f32 = {(float)value.real, (float)value.imaginary}};
    default: return (element){.f64 = {value.real, value.imaginary}};
  }
}

static const char *encode_integer(inlay_type type, number value, element *stored) {
  if (!value.is_integer && value.real != floor(value.real))
    return format("not a whole number, as %s needs", inlay_type_name(type));
  if (!value.is_integer && fabs(value.real) < 0x1p64)
    value = whole_number(value.real < 0, (uint64_t)fabs(value.real));

  uint64_t above = largest_integer(type), below = kind_of(type) == KIND_SIGNED ? above + 1 : 0;
  if (!value.is_integer || value.magnitude > (value.real < 0 ? below : above))
    return format("outside the range of %s, %s%" PRIu64 " to %" PRIu64, inlay_type_name(type),
                  below ? "-" : "", below, above);

  uint64_t bits = value.real < 0 ? -value.magnitude : value.magnitude;
  switch (inlay_type_size(type)) {
    case 1: stored->u8 = (uint8_t)bits; break;
    case 2: stored->u16 = (uint16_t)bits; break;
    case 4: stored->u32 = (uint32_t)bits; break;
    default: stored->u64 = bits;
  }
  return NULL;
}

number number_load(inlay_type type, const void *data, size_t index) {
  size_t size = inlay_type_size(type);
  element stored = {.f64 = {0, 0}};
  memcpy(&stored, (const char *)data + index * size, size);
  return decode(type, stored);
}

const char *number_store(inlay_type type, void *data, size_t index, number value) {
  number_kind kind = kind_of(type);
  if (kind != KIND_COMPLEX && value.imaginary != 0)
    return format("complex, which %s cannot hold", inlay_type_name(type));
  element stored;
  if (kind == KIND_FLOAT || kind == KIND_COMPLEX) {
    stored = encode_float(type, value);
    number kept = decode(type, stored);
    if ((isinf(kept.real) && !isinf(value.real)) ||
        (isinf(kept.imaginary) && !isinf(value.imaginary)))
      return format("too large for %s", inlay_type_name(type));
  } else {
    const char *problem = encode_integer(type, value, &stored);
    if (problem) return problem;
  }
  size_t size = inlay_type_size(type);
  memcpy((char *)data + index * size, &stored, size);
  return NULL;
}

/* ---- Text ------------------------------------------------------------------------------------ */

static bool is_blank(const char *text) { return text[strspn(text, " \t")] == '\0'; }

/* Also takes 12.0, as spreadsheets write it, without the rounding of a double. */
static bool parse_integer(const char *text, number *value) {
  const char *digits = text + (*text == '-' || *text == '+');
  if (*digits < '0' || *digits > '9') return false;
  char *end;
  errno = 0;
  *value = whole_number(*text == '-', strtoull(digits, &end, 10));
  if (*end == '.') end += 1 + strspn(end + 1, "0");
  return errno == 0 && is_blank(end);
}

static bool parse_real(const char **cursor, double *value) {
  char *end;
  errno = 0;
  *value = strtod(*cursor, &end);
  if (end == *cursor || (errno == ERANGE && isinf(*value))) return false;
  *cursor = end;
  return true;
}

static bool is_word(const char *text, const char *word) {
  return strncasecmp(text, word, strlen(word)) == 0 && is_blank(text + strlen(word));
}

bool number_parse(const char *text, number *value) {
  text += strspn(text, " \t");
  if (parse_integer(text, value)) return true;
  *value = number_of_real(0);
  if (!parse_real(&text, &value->real)) {
    *value = number_of_integer(is_word(text, "true"));
    return is_word(text, "true") || is_word(text, "false");
  }
  if (is_word(text, "j")) {
    *value = (number){.imaginary = value->real};
    return true;
  }
  if (*text != '+' && *text != '-') return is_blank(text);
  return parse_real(&text, &value->imaginary) && is_word(text, "j");
}

const char *missing_value_advice(inlay_type type) {
  return kind_of(type) == KIND_FLOAT ? "; write \"NaN\" for a missing value"
                                     : "; an integer cannot be missing";
}

typedef struct real_text {
  char text[28];
} real_text;

static real_text format_real(inlay_type type, double value) {
  if (isnan(value)) return (real_text){"NaN"};
  if (isinf(value)) return value < 0 ? (real_text){"-Infinity"} : (real_text){"Infinity"};

  /* Any decimal of this many digits survives the type, and %g drops the zeros of a shorter one. */
  bool is_double = type == INLAY_FLOAT64 || type == INLAY_COMPLEX128;
  int digits = is_double ? 15 : inlay_type_size(type) > 2 ? 6 : 2;
  real_text out;
  double decimal;
  do {
    snprintf(out.text, sizeof out.text, "%.*g", digits, value);
    decimal = strtod(out.text, NULL);
  } while (decode(type, encode_float(type, number_of_real(decimal))).real != value &&
           ++digits <= 17);

  /* 1000.0 rather than 1e+03 or 1000, which a reader of JSON would take for an integer. */
  if (decimal == floor(decimal) && fabs(decimal) < 1e15)
    snprintf(out.text, sizeof out.text, "%.1f", decimal);
  return out;
}

number_text number_format(inlay_type type, number value) {
  number_text out;
  switch (kind_of(type)) {
    case KIND_BOOL: return value.magnitude ? (number_text){"true"} : (number_text){"false"};
    case KIND_FLOAT:
      snprintf(out.text, sizeof out.text, "%s", format_real(type, value.real).text);
      return out;
    case KIND_COMPLEX: {
      real_text imaginary = format_real(type, value.imaginary);
      snprintf(out.text, sizeof out.text, "%s%s%sj", format_real(type, value.real).text,
               imaginary.text[0] == '-' ? "" : "+", imaginary.text);
      return out;
    }
    default:
      snprintf(out.text, sizeof out.text, "%s%" PRIu64, value.real < 0 ? "-" : "", value.magnitude);
      return out;
  }
}

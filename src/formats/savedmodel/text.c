/* The text form of protocol buffers, which protobuf-c does not read. It is turned into the binary
 * form, by the same descriptions of fields. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/savedmodel/reading.h"

enum { LONGEST_WORD = 400, LENGTH_BYTES = 5, FIRST_REFERENCE_CODE = 100 };

typedef struct parser {
  sm_reader *r;
  const char *next, *end;
  INLAY_LIST(uint8_t) out;
  bool ran_out;
  int depth;
} parser;

/* NULL stands for a message that is not wanted, and likewise for a field. */
typedef const ProtobufCMessageDescriptor *message_kind;
typedef const ProtobufCFieldDescriptor *field_kind;

static inlay_status expected(const parser *p, const char *what) {
  size_t line = 1;
  for (const char *c = (const char *)p->r->file->contents.data; c < p->next; c++)
    line += *c == '\n';
  return inlay_fail(p->r->error, INLAY_BAD_MODEL, "line %zu: expected %s%s", line, what,
                    p->next == p->end ? ", but the text ends; copy the file again"
                                      : "; mend the text, or export the model again");
}

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

/* The next character that is neither space nor comment, or 0. */
static char peek(parser *p) {
  for (bool in_comment = false; p->next < p->end; p->next++) {
    char c = *p->next;
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && c != ' ' && (c < '\t' || c > '\r')) return c;
  }
  return 0;
}

static bool skip(parser *p, char c) {
  if (peek(p) != c) return false;
  p->next++;
  return true;
}

static bool is_in_word(char c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || is_one_of(c, "_.+-/");
}

static bool take_word(parser *p, char word[LONGEST_WORD + 1]) {
  int length = 0;
  peek(p);
  while (p->next < p->end && length < LONGEST_WORD && is_in_word(*p->next))
    word[length++] = *p->next++;
  word[length] = '\0';
  return length > 0 && length < LONGEST_WORD;
}

static void put(parser *p, uint64_t byte) {
  p->ran_out = p->ran_out || !INLAY_PUSH(&p->r->scratch, p->out, (uint8_t)byte);
}

static void put_varint(parser *p, uint64_t number) {
  for (; number >= 128; number >>= 7) put(p, number | 128);
  put(p, number);
}

static void put_fixed(parser *p, field_kind field, const void *number, int bytes) {
  put_varint(
      p, field->id << 3 | (bytes == 4 ? PROTOBUF_C_WIRE_TYPE_32BIT : PROTOBUF_C_WIRE_TYPE_64BIT));
  for (int i = 0; i < bytes; i++) put(p, ((const uint8_t *)number)[i]);
}

/* A length goes ahead of its bytes, so it is given the room of the longest. */
static int begin_bytes(parser *p, field_kind field) {
  if (!field) return p->out.count;
  put_varint(p, field->id << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
  for (int i = 0; i < LENGTH_BYTES; i++) put(p, 0);
  return p->out.count;
}

static void end_bytes(parser *p, field_kind field, int start) {
  if (!field) p->out.count = start;
  unsigned length = p->out.count - start;
  for (int i = LENGTH_BYTES; field && !p->ran_out && i; i--, length >>= 7)
    p->out.items[start - i] = (length & 127) | (i > 1 ? 128 : 0);
}

/* Takes up to `most` digits. -1 if there is none. */
static int64_t take_digits(parser *p, int base, int most) {
  int64_t number = -1;
  for (; most-- && p->next < p->end; p->next++) {
    const char *digits = "0123456789abcdef", *digit = memchr(digits, *p->next | 32, base);
    if (!digit || *p->next < '0') break;
    number = inlay_max(number, 0) * base + (digit - digits);
  }
  return number;
}

static void put_utf8(parser *p, int64_t code) {
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  put(p, (more ? 0xff80 >> more : 0) | code >> 6 * more);
  while (more--) put(p, 128 | (code >> 6 * more & 63));
}

static bool take_escape(parser *p) {
  int64_t code = take_digits(p, 8, 3);
  if (code >= 0) return put(p, code), true;
  if (p->next == p->end) return false;
  static const char letters[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
  char c = *p->next++;
  if (is_one_of(c, letters)) return put(p, meanings[strchr(letters, c) - letters]), true;
  code = is_one_of(c, "xXuU") ? take_digits(p, 16, c == 'U' ? 8 : c == 'u' ? 4 : 2) : -1;
  if (code < 0 || code > 0x10ffff) return false;
  is_one_of(c, "xX") ? put(p, code) : put_utf8(p, code);
  return true;
}

/* Neighbours join into one. */
static inlay_status parse_string(parser *p, field_kind field) {
  if (field && field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_BYTES)
    return expected(p, "a value without quotes");
  int start = begin_bytes(p, field);
  for (char quote; is_one_of(quote = peek(p), "\"'"); p->next++) {
    for (p->next++; p->next < p->end && *p->next != quote && *p->next != '\n';) {
      char c = *p->next++;
      if (c != '\\')
        put(p, (uint8_t)c);
      else if (!take_escape(p))
        return expected(p, "an escape such as \\n or \\017");
    }
    if (p->next == p->end || *p->next != quote) return expected(p, "a closing quote");
  }
  end_bytes(p, field, start);
  return INLAY_OK;
}

static bool put_real(parser *p, field_kind field, const char *word) {
  char *rest;
  if (field->type == PROTOBUF_C_TYPE_FLOAT)
    put_fixed(p, field, &(float){strtof(word, &rest)}, sizeof(float));
  else
    put_fixed(p, field, &(double){strtod(word, &rest)}, sizeof(double));
  return rest != word && (!*rest || strcasecmp(rest, "f") == 0);
}

/* The only enum is DataType. A type that is newer than this reader becomes 0. */
static uint64_t type_named(field_kind field, char *word) {
  char *reference = strstr(word, "_REF");
  if (reference) *reference = '\0';
  const ProtobufCEnumValue *value =
      protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, word);
  return value ? value->value + (reference ? FIRST_REFERENCE_CODE : 0) : 0;
}

static bool put_whole(parser *p, field_kind field, char *word) {
  bool is_bool = field->type == PROTOBUF_C_TYPE_BOOL;
  char *rest = "";
  uint64_t number;
  errno = 0;
  if (field->type == PROTOBUF_C_TYPE_ENUM && strncmp(word, "DT_", 3) == 0)
    number = type_named(field, word);
  else if (is_bool && (strcasecmp(word, "true") == 0 || strcmp(word, "t") == 0))
    number = 1;
  else if (is_bool && (strcasecmp(word, "false") == 0 || strcmp(word, "f") == 0))
    number = 0;
  else
    number = word[0] == '-' ? (uint64_t)strtoll(word, &rest, 0) : strtoull(word, &rest, 0);
  if (*rest || errno) return false;
  put_varint(p, field->id << 3 | PROTOBUF_C_WIRE_TYPE_VARINT);
  put_varint(p, number);
  return true;
}

static inlay_status parse_scalar(parser *p, field_kind field) {
  char word[LONGEST_WORD + 1];
  if (!take_word(p, word)) return expected(p, "a value");
  if (!field) return INLAY_OK;
  if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_BYTES)
    return expected(p, "a string in quotes");
  bool is_real = field->type == PROTOBUF_C_TYPE_FLOAT || field->type == PROTOBUF_C_TYPE_DOUBLE;
  bool fits = is_real ? put_real(p, field, word) : put_whole(p, field, word);
  return fits ? INLAY_OK : expected(p, "a number");
}

/* The message that a field holds, even where messages.proto leaves it as bytes. */
static message_kind message_in(message_kind parent, field_kind field) {
  if (field->type == PROTOBUF_C_TYPE_MESSAGE) return field->descriptor;
  if (field->type != PROTOBUF_C_TYPE_BYTES) return NULL;
  if (parent == &inlay_tf__collection__assets__any__descriptor) return &inlay_tf__asset__descriptor;
  return parent == &inlay_tf__attribute__descriptor || parent == &inlay_tf__op__default__descriptor
             ? &inlay_tf__value__descriptor
             : NULL;
}

static inlay_status parse_fields(parser *p, message_kind kind, char closer);

static inlay_status parse_value(parser *p, message_kind parent, field_kind field) {
  message_kind kind = field ? message_in(parent, field) : NULL;
  char first = peek(p);
  if (is_one_of(first, "\"'")) return parse_string(p, field);
  if (first != '{' && first != '<') return kind ? expected(p, "{") : parse_scalar(p, field);
  if (field && !kind) return expected(p, "a value without braces");
  if (++p->depth > INLAY_MAX_TEXT_DEPTH)
    return inlay_fail(p->r->error, INLAY_LIMIT,
                      "its text nests past the limit of %d levels; export the model again",
                      INLAY_MAX_TEXT_DEPTH);
  p->next++;
  int start = begin_bytes(p, field);
  INLAY_TRY(parse_fields(p, kind, first == '{' ? '}' : '>'));
  end_bytes(p, field, start);
  p->depth--;
  return INLAY_OK;
}

/* A name in brackets is the type of the message in an Any, and stands for its `value`. */
static inlay_status parse_name(parser *p, message_kind kind, field_kind *field) {
  char name[LONGEST_WORD + 1];
  bool is_type = skip(p, '[');
  if (!take_word(p, name) || (is_type && !skip(p, ']')))
    return expected(p, p->depth ? "a field's name or }" : "a field's name");
  if (is_type && !strstr(name, "AssetFileDef")) kind = NULL;
  *field =
      kind ? protobuf_c_message_descriptor_get_field_by_name(kind, is_type ? "value" : name) : NULL;
  return INLAY_OK;
}

static inlay_status parse_fields(parser *p, message_kind kind, char closer) {
  while (closer ? !skip(p, closer) : peek(p) || p->next < p->end) {
    field_kind field = NULL;
    INLAY_TRY(parse_name(p, kind, &field));
    skip(p, ':');
    if (!skip(p, '[')) {
      INLAY_TRY(parse_value(p, kind, field));
    } else if (!skip(p, ']')) {
      do INLAY_TRY(parse_value(p, kind, field));
      while (skip(p, ','));
      if (!skip(p, ']')) return expected(p, "a comma or ]");
    }
    if (!skip(p, ',')) skip(p, ';');
  }
  return INLAY_OK;
}

inlay_status inlay_sm_parse_text(sm_reader *r, message_kind kind, ProtobufCBinaryData *binary) {
  const char *text = (const char *)r->file->contents.data;
  parser p = {.r = r, .next = text, .end = text + r->file->contents.bytes};
  if (p.end - text >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) p.next += 3;
  if (memchr(text, 0, inlay_min(p.end - text, 4)))
    return inlay_fail(r->error, INLAY_BAD_MODEL, "its text is UTF-16 or UTF-32; save it as UTF-8");
  /* The host's locale may have a decimal comma. */
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  if (!plain) return inlay_fail_memory(r->error);
  locale_t hosts = uselocale(plain);
  inlay_status status = parse_fields(&p, kind, 0);
  uselocale(hosts);
  freelocale(plain);
  *binary = (ProtobufCBinaryData){p.out.count, p.out.items};
  return p.ran_out ? inlay_fail_memory(r->error) : status;
}

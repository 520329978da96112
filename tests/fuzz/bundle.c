#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for memmem() */
#include "fuzz/bundle.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crc32c.h"
#include "fuzz/exercise.h"

enum { MOST_FILES = 8, LONGEST_NAME = 60, FOOTER_BYTES = 48, TRAILER_BYTES = 5 };

typedef struct member {
  char name[LONGEST_NAME + 1];
  size_t at, bytes;
} member;

/* A name may lead only to the places where a model's files lie. */
static bool is_fit_name(const char *name) {
  const char *slash = strchr(name, '/'), *last = slash ? slash + 1 : name;
  return (!slash || strstr(name, "variables/") == name || strstr(name, "assets/") == name) &&
         *last && *last != '.' && !strchr(last, '/') && strcmp(name, "variables") != 0 &&
         strcmp(name, "assets") != 0;
}

static int list_members(const uint8_t *data, size_t bytes, member *members) {
  int count = 0;
  const uint8_t *end = data + bytes, *heading = memmem(data, bytes, "==> ", 4);
  while (heading && count < MOST_FILES) {
    const uint8_t *name = heading + 4, *close = memmem(name, end - name, " <==\n", 5);
    if (!close || close - name > LONGEST_NAME) break;
    const uint8_t *start = close + 5, *next = memmem(start, end - start, "\n==> ", 5);
    members[count] = (member){"", start - data, (next ? next : end) - start};
    memcpy(members[count].name, name, close - name);
    count += is_fit_name(members[count].name);
    heading = next ? next + 1 : NULL;
  }
  return count;
}

bool change_in_bundle(specimen *s, const char *name,
                      void (*change)(specimen *part, blind_change *blind), blind_change *blind) {
  member members[MOST_FILES], *m = members;
  int count = list_members(s->data, s->bytes, members);
  while (m < members + count && strncmp(m->name, name, strlen(name)) != 0) m++;
  if (m == members + count || !m->bytes) return false;
  size_t room = s->room - (s->bytes - m->bytes);
  specimen part = {malloc(room), m->bytes, room, random_bits(&s->random)};
  REQUIRE(part.data, "out of memory");
  memcpy(part.data, s->data + m->at, m->bytes);
  change(&part, blind);
  splice(s, m->at, m->bytes, part.data, part.bytes);
  free(part.data);
  return true;
}

/* ---- The checkpoint's index ------------------------------------------------------------------ */

typedef struct span {
  size_t at, end;
} span;

static uint64_t take_varint(const uint8_t *file, span *rest) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && rest->at < rest->end; shift += 7) {
    number |= (uint64_t)(file[rest->at] & 127) << shift;
    if (file[rest->at++] < 128) break;
  }
  return number;
}

/* Returns the block that `handle` points to, which is empty if it points outside. */
static span mend_block(uint8_t *file, size_t bytes, span handle) {
  uint64_t at = take_varint(file, &handle), size = take_varint(file, &handle);
  if (at > bytes - TRAILER_BYTES || size > bytes - TRAILER_BYTES - at) return (span){0};
  uint32_t crc = inlay_crc32c(0, file + at, size + 1);
  memcpy(file + at + size + 1, &(uint32_t){(crc >> 15 | crc << 17) + 0xa282ead8}, 4);
  return (span){at, at + size};
}

static void mend_index(uint8_t *file, size_t bytes) {
  if (bytes < FOOTER_BYTES) return;
  span footer = {bytes - FOOTER_BYTES, bytes};
  take_varint(file, &footer), take_varint(file, &footer);
  for (span rest = mend_block(file, bytes, footer); rest.at < rest.end;) {
    take_varint(file, &rest);
    uint64_t key = take_varint(file, &rest), handle = take_varint(file, &rest);
    if (!handle || key > rest.end - rest.at || handle > rest.end - rest.at - key) return;
    rest.at += key + handle;
    mend_block(file, bytes, (span){rest.at - handle, rest.at});
  }
}

bool exercise_bundle(const uint8_t *data, size_t bytes) {
  member members[MOST_FILES];
  int count = list_members(data, bytes, members);
  mkdir(scratch_path("variables"), 0700);
  mkdir(scratch_path("assets"), 0700);
  for (const member *m = members; m < members + count; m++) {
    uint8_t *file = exact_copy(data + m->at, m->bytes);
    if (strcmp(m->name, "variables/variables.index") == 0) mend_index(file, m->bytes);
    write_scratch(m->name, file, m->bytes);
    free(file);
  }
  bool ran = exercise_model(scratch_path("."), data, bytes);
  for (int i = 0; i < count; i++) unlink(scratch_path(members[i].name));
  return ran;
}

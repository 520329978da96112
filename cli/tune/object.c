#include "tune/object.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/report.h"

typedef struct elf_file {
  const char *data;
  size_t bytes;
  bool wide, damaged;
  uint64_t sections;
} elf_file;

/* Past the end of the file, gives zeros. */
static uint64_t number_at(elf_file *file, uint64_t offset, size_t bytes) {
  uint64_t number = 0;
  file->damaged |= offset > file->bytes || bytes > file->bytes - offset;
  if (!file->damaged) memcpy(&number, file->data + offset, bytes);
  return number;
}

/* A field of entry `index` in a table of ElfNN_`type` that starts at `base`. */
#define FIELD_OF(file, type, base, index, field) \
  number_at(file, (base) + (index) * sizeof(type) + offsetof(type, field), sizeof((type *)0)->field)
#define FIELD(file, type, base, index, field)                      \
  ((file)->wide ? FIELD_OF(file, Elf64_##type, base, index, field) \
                : FIELD_OF(file, Elf32_##type, base, index, field))
#define SECTION(file, index, field) FIELD(file, Shdr, (file)->sections, index, field)

typedef struct function {
  uint64_t section, start, bytes;
  const char *name;
  bool is_local;
} function;

/* Of the names for one place, such as a constructor's, the last is the one that LLVM inlines. */
static int by_place(const void *first, const void *second) {
  const function *a = first, *b = second;
  if (a->section != b->section) return a->section < b->section ? -1 : 1;
  if (a->start != b->start) return a->start < b->start ? -1 : 1;
  return strcmp(b->name, a->name);
}

static void add_functions(elf_file *file, uint64_t table, object_size *size) {
  uint64_t symbols = SECTION(file, table, sh_offset);
  uint64_t total =
      SECTION(file, table, sh_size) / (file->wide ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
  uint64_t names_section = SECTION(file, table, sh_link);
  uint64_t names = SECTION(file, names_section, sh_offset);
  function *found = allocate(0, 1);
  size_t count = 0;
  for (uint64_t i = 0; i < total && !file->damaged; i++) {
    uint64_t name = names + FIELD(file, Sym, symbols, i, st_name);
    uint64_t section = FIELD(file, Sym, symbols, i, st_shndx);
    uint64_t info = FIELD(file, Sym, symbols, i, st_info);
    if (ELF64_ST_TYPE(info) != STT_FUNC || section == SHN_UNDEF || section >= SHN_LORESERVE ||
        name >= file->bytes)
      continue;
    found = reserve(found, count + 1, sizeof *found);
    found[count++] = (function){section, FIELD(file, Sym, symbols, i, st_value),
                                FIELD(file, Sym, symbols, i, st_size), file->data + name,
                                ELF64_ST_BIND(info) == STB_LOCAL};
  }
  qsort(found, count, sizeof *found, by_place);
  for (size_t i = 0; i < count; i++) {
    const function *f = &found[i];
    if (i && f->section == f[-1].section && f->start == f[-1].start) continue;
    bool shared = SECTION(file, f->section, sh_flags) & SHF_GROUP;
    json_t *functions = shared ? size->shared : f->is_local ? size->local : size->exported;
    json_object_set_new(functions, f->name, json_integer((json_int_t)f->bytes));
  }
  release(found);
}

static void add_sections(elf_file *file, object_size *size) {
  file->wide = file->data[EI_CLASS] == ELFCLASS64;
  file->sections = FIELD(file, Ehdr, 0, 0, e_shoff);
  uint64_t count = FIELD(file, Ehdr, 0, 0, e_shnum);
  if (!count) count = SECTION(file, 0, sh_size); /* There are too many for the header. */
  for (uint64_t i = 0; i < count && !file->damaged; i++) {
    uint64_t flags = SECTION(file, i, sh_flags), type = SECTION(file, i, sh_type);
    json_int_t bytes = type == SHT_NOBITS ? 0 : (uint32_t)SECTION(file, i, sh_size);
    if (flags & SHF_EXECINSTR) size->code += bytes;
    if (flags & SHF_ALLOC) size->loaded += bytes;
    if (type == SHT_SYMTAB) add_functions(file, i, size);
  }
}

bool measure_object(const char *path, object_size *size) {
  elf_file file = {0};
  char *data = read_file(path, &file.bytes);
  if (!data) return false;
  file.data = data;
  file.damaged =
      file.bytes < EI_NIDENT || memcmp(data, ELFMAG, SELFMAG) != 0 || data[EI_DATA] != ELFDATA2LSB;
  *size = (object_size){.exported = json_object(), .local = json_object(), .shared = json_object()};
  if (!file.damaged) add_sections(&file, size);
  release(data);
  if (!file.damaged) return true;
  object_size_free(size);
  return FAIL("the compiler's output is not a little-endian ELF object; build without -flto");
}

void object_size_free(object_size *size) {
  json_decref(size->exported);
  json_decref(size->local);
  json_decref(size->shared);
  *size = (object_size){0};
}

json_t *outcome_to_json(outcome self) {
  return json_pack("{s[IIOf]}", "outcome", self.size.code, self.size.loaded, self.size.shared,
                   self.seconds);
}

bool outcome_from_json(json_t *json, outcome *self) {
  *self = (outcome){0};
  return json_unpack(json, "{s[IIof]}", "outcome", &self->size.code, &self->size.loaded,
                     &self->size.shared, &self->seconds) == 0;
}

json_int_t link_object(const object_size *size, json_t *linked) {
  json_int_t code = size->code;
  const char *name;
  json_t *bytes;
  json_object_foreach(size->shared, name, bytes) {
    json_int_t copies = json_integer_value(json_object_get(linked, name));
    if (copies) code -= json_integer_value(bytes);
    json_object_set_new(linked, name, json_integer(copies + 1));
  }
  return code;
}

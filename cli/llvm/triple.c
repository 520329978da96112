#include "llvm/triple.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/text.h"

typedef struct architecture {
  const char *name, *other_names, *baseline_flag;
  int isa_count;
  inlay_isa isas[3];
} architecture;

static const architecture architectures[] = {
    {"x86_64", "amd64", "-march=x86-64", 3, {INLAY_ISA_AVX512, INLAY_ISA_AVX2, INLAY_ISA_PORTABLE}},
    {"aarch64", "arm64", "-march=armv8-a", 1, {INLAY_ISA_NEON}},
    {"i686", "i[345]86", NULL, 1, {INLAY_ISA_PORTABLE}},
    {NULL, NULL, NULL, 1, {INLAY_ISA_PORTABLE}},
};

static const architecture *architecture_of(const char *triple) {
  const char *name = format("%.*s", (int)strcspn(triple, "-"), triple);
  const architecture *row = architectures;
  while (row->name && strcmp(row->name, name) != 0 && fnmatch(row->other_names, name, 0) != 0)
    row++;
  return row;
}

const char *plain_triple(const char *triple) {
  text_list parts = {0};
  for (char *rest = format("%s", triple), *part; (part = strsep(&rest, "-"));)
    text_list_add(&parts, part);
  if (parts.count < 2) return triple;
  bool system_is_second = !strcmp(parts.items[1], "linux") || !strcmp(parts.items[1], "none");
  bool has_vendor = parts.count > 3 || (parts.count == 3 && !system_is_second);
  const char *name = architecture_of(triple)->name, *system = parts.items[1 + has_vendor];
  const char *environment = parts.count > 2u + has_vendor ? parts.items[2 + has_vendor] : NULL;
  if (!environment && strcmp(system, "linux") == 0) environment = "gnu";
  /* The system's name may end in its version, as in darwin23.1.0. */
  return format("%s-%.*s%s%s", name ? name : parts.items[0], (int)strcspn(system, "0123456789"),
                system, environment ? "-" : "", environment ? environment : "");
}

const char *baseline_flag(const char *triple) { return architecture_of(triple)->baseline_flag; }

void default_isas(inlay_compile_options *options, const char *triple) {
  if (options->isa_count) return;
  struct utsname host;
  if (!triple) triple = uname(&host) == 0 ? host.machine : "";
  const architecture *row = architecture_of(triple);
  options->isas = row->isas;
  options->isa_count = row->isa_count;
}

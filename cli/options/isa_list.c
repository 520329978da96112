#include "options/isa_list.h"

#include <inlay/compile.h>
#include <string.h>

#include "base/memory.h"
#include "options/model.h"

const char *parse_isas(const char *text, void *field) {
  inlay_compile_options *options = field;
  for (char *rest = format("%s", text), *name; (name = strsep(&rest, ","));) {
    inlay_isa *isas = reserve((void *)options->isas, options->isa_count + 1, sizeof *isas);
    options->isas = isas;
    const char *expected = parse_isa(name, &isas[options->isa_count++]);
    if (expected) return format("%s, or several with commas", expected);
  }
  return NULL;
}

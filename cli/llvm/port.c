#include "llvm/port.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void add_port(port_list *list, policy_port port) {
  list->items = reserve(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count++] = port;
}

int find_port(port_list list, const char *name) {
  for (int i = 0; i < list.count; i++)
    if (strcmp(list.items[i].name, name) == 0) return i;
  return -1;
}

size_t port_bytes(policy_port port) { return port.count * inlay_type_size(port.type); }

bool ports_agree(policy_port a, policy_port b) { return a.type == b.type && a.count == b.count; }

const char *port_text(policy_port port) {
  return format("%zu of %s", port.count, inlay_type_name(port.type));
}

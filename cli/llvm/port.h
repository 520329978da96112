/* An input or output of a policy, or a feature that LLVM supplies. */
#ifndef CLI_LLVM_PORT_H
#define CLI_LLVM_PORT_H

#include <inlay/inlay.h>

typedef struct policy_port {
  const char *name;
  inlay_type type;
  size_t count;
} policy_port;

typedef struct port_list {
  policy_port *items;
  int count;
} port_list;

void add_port(port_list *list, policy_port port);

/* -1 if there is none. */
int find_port(port_list list, const char *name);

size_t port_bytes(policy_port port);

/* Whether one buffer can serve both. LLVM pays no heed to shapes. */
bool ports_agree(policy_port a, policy_port b);

/* "33 of int64" */
const char *port_text(policy_port port);

#endif

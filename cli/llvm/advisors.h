/* What LLVM's two advisors with an embedded model write and read. LLVM checks none of it. */
#ifndef CLI_LLVM_ADVISORS_H
#define CLI_LLVM_ADVISORS_H

#include "llvm/port.h"

typedef struct advisor advisor;

/* The input with which LLVM 19 and later choose among several models. */
extern const policy_port model_selector;

/* The advisor that embeds a class of this unqualified name, or else the one whose decision is among
 * `outputs`. NULL for a model that is for neither. */
const advisor *find_advisor(const char *class_name, port_list outputs);

/* Refuses a model that LLVM would overrun or misread, and warns of inputs that it never writes. */
bool check_for_advisor(const advisor *self, const char *path, port_list inputs, port_list outputs);

/* Adds the features that `inputs` lacks and LLVM 14 would insist on. */
void add_required_features(const advisor *self, port_list *inputs);

#endif

/* What a session can run: a signature, or the tensors that the host has named. */
#ifndef INLAY_FORMATS_SAVEDMODEL_ENTRIES_H
#define INLAY_FORMATS_SAVEDMODEL_ENTRIES_H

#include "formats/savedmodel/scope.h"

#define SM_INIT_SIGNATURE "__saved_model_init_op"

typedef struct sm_port {
  const char *name;
  sm_edge tensor;
  inlay_type type;
  const InlayTf__Shape *shape; /* If NULL, the graph's own note of it. */
} sm_port;
typedef INLAY_LIST(sm_port) sm_ports;

typedef struct sm_entry {
  const char *name;
  sm_ports inputs, outputs;
  bool is_selected; /* Its names are the host's, so a wrong one is no damage. */
} sm_entry;
typedef INLAY_LIST(sm_entry) sm_entries;

/* signatures.c: lists the meta graph's signatures, and the ports of each, in order of name. */
inlay_status inlay_sm_list_signatures(sm_reader *r, sm_entries *entries);

/* selection.c: the entry for lists of names. With no feeds, the placeholders that are needed are
 * the inputs; with no fetches, the nodes that nothing reads are the outputs. */
inlay_status inlay_sm_select(sm_reader *r, const char *feeds, const char *fetches, sm_entry *entry);

/* selection.c: takes the next name off a list that commas part, or gives NULL. */
inlay_status inlay_sm_next_name(sm_reader *r, const char **list, const char **name);

/* entries.c: makes the program. The entry at `first` gets function 0. `set_up` has the restore op
 * and then the init op. */
inlay_status inlay_sm_make_program(sm_reader *r, const sm_entries *entries, int first,
                                   const sm_edges *set_up);

#endif

/* Which kernels a plan calls, for tests that are meant to reach one. */
#ifndef HARNESS_STEPS_H
#define HARNESS_STEPS_H

#include <inlay/inspect.h>
#include <string.h>

#include "harness/harness.h"

/* On each instruction set, `count` of the graph's steps call `kernel`. */
static inline void expect_steps(const subgraph *g, const char *kernel, int count, const char *why) {
  int mark = cleanup_mark();
  const inlay_model *model = open_graph(g, NULL);
  FOR_EACH_ISA (isa) {
    const inlay_session *session = start_on(model, isa);
    int found = 0;
    for (int i = 0; i < inlay_session_describe(session)->step_count; i++)
      found += strcmp(inlay_session_step(session, i)->kernel, kernel) == 0;
    EXPECT(found == count, "%s, on %s: %d steps of %s, not %d", why, inlay_isa_name(isa), found,
           kernel, count);
  }
  clean_up_to(mark);
}

#endif

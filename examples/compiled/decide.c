/* Asks a policy whether to inline two calls, as ../embed.c does, but with the model compiled in. A
 * misspelled feature is now an error at build time. */
#include <stdio.h>

#include "inlining.h"

static const struct {
  const char *name;
  int64_t callee_size, callee_users, call_count, constant_arguments;
} calls[] = {
    {"a getter in a hot loop", 4, 30, 50000, 0},
    {"a large error handler", 900, 40, 1, 1},
};

int main(void) {
  static inlining_state policy;
  inlining_init(&policy);
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    *inlining_in_callee_size(&policy) = calls[i].callee_size;
    *inlining_in_callee_users(&policy) = calls[i].callee_users;
    *inlining_in_call_count(&policy) = calls[i].call_count;
    *inlining_in_constant_arguments(&policy) = calls[i].constant_arguments;
    int status = inlining_run(&policy);
    if (status != 0) {
      fprintf(stderr, "%s\n", inlining_status_message(status));
      return 1;
    }
    printf("%s: %s\n", calls[i].name, *inlining_out_inline(&policy) ? "inline" : "keep the call");
  }
  return 0;
}

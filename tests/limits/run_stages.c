/* run_stages STAGE MODEL [STAGE MODEL]...   for scaling_test.c to count. */
#include <string.h>

#include "scaling.h"

int main(int argc, char **argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    const stage *job = stages;
    while (job->name && strcmp(job->name, argv[i]) != 0) job++;
    inlay_error error = {INLAY_BAD_ARGUMENT, "there is no such stage"};
    if (!job->name || run_stage(job, argv[i + 1], "output.tflite", &error) != INLAY_OK)
      return fprintf(stderr, "%s: %s\n", argv[i], error.message), 1;
  }
  return 0;
}

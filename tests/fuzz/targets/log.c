/* Training logs, through `inlay log`. */
#include "commands.h"
#include "fuzz/fuzz.h"

static bool try_input(const uint8_t *data, size_t bytes) {
  static const char *const outputs[] = {"out.csv", "out.json", "out.npz"};
  char *path = write_scratch("log", data, bytes), *output = scratch_path(outputs[bytes % 3]);
  return log_command.main((char *[]){path, "--contexts", "--output", output,
                                     bytes % 2 ? "--json" : NULL, NULL}) == 0;
}

const fuzz_target target = {try_input, NULL};

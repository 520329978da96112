/* .tflite and .circle files, with their Flex ops, through planning and running. */
#include "fuzz/exercise.h"
#include "fuzz/tflite_changes.h"

static bool try_input(const uint8_t *data, size_t bytes) {
  return exercise_model(NULL, data, bytes);
}

/* A byte more, or fewer, selects other options and inputs. */
static void change(specimen *s, blind_change *blind) {
  size_t choice = pick(&s->random, 16);
  if (choice == 0)
    splice(s, s->bytes, 0, "", 1);
  else if (choice == 1 || !change_tflite_field(s))
    s->bytes = blind(s->data, s->bytes, s->room);
}

const fuzz_target target = {try_input, change};

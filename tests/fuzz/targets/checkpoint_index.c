/* A SavedModel's checkpoint: the index, and the shard that it points into. */
#include "fuzz/bundle.h"

/* Blocks are found by their offsets, so most changes keep the length. */
static void change_bytes(specimen *s, blind_change *blind) {
  if (pick(&s->random, 4))
    s->data[pick(&s->random, s->bytes)] = (uint8_t)awkward_number(&s->random);
  else
    s->bytes = blind(s->data, s->bytes, s->room);
}

static void change(specimen *s, blind_change *blind) {
  const char *name = pick(&s->random, 8) ? "variables/variables.index" : "variables/variables.data";
  if (!change_in_bundle(s, name, change_bytes, blind)) s->bytes = blind(s->data, s->bytes, s->room);
}

const fuzz_target target = {exercise_bundle, change};

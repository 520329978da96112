/* inlay's own checkpoints, with the history in them, through `inlay train --resume`. */
#include <stdlib.h>
#include <string.h>

#include "base/crc32c.h"
#include "base/files.h"
#include "commands.h"
#include "fuzz/fuzz.h"

enum { MOMENT_COUNT_AT = 20 };

static bool try_input(const uint8_t *data, size_t bytes) {
  static const char examples[] = "x[0],x[1],y\n1,2,3\n0,1,-1\n2,2,0\n-1,0,1\n3,1,2\n";
  static char model[] = TESTS "/train_command/version1/model.tflite";
  uint8_t *file = exact_copy(data, bytes);
  if (bytes >= 4) memcpy(file + bytes - 4, &(uint32_t){inlay_crc32c(0, data, bytes - 4)}, 4);
  char *checkpoint = write_scratch("checkpoint", file, bytes);
  free(file);
  char *table = write_scratch("data.csv", examples, strlen(examples));
  bool has_moments = bytes > MOMENT_COUNT_AT && data[MOMENT_COUNT_AT];
  /* clang-format off */
  int status = train_command.main((char *[]){
      model, "--resume", checkpoint,
      "--optimizer", has_moments ? "adam" : "sgd", "--batch-size", "2", "--epochs", "3",
      "--data", table, "--validation-data", table, "--early-stopping", "5",
      "--history", scratch_path("history.json"), "--curve", scratch_path("curve.svg"),
      "--output", scratch_path("trained.tflite"), NULL});
  /* clang-format on */
  if (status) return false;
  const char *curve = read_text_file(scratch_path("curve.svg"));
  REQUIRE(curve && !strstr(curve, "nan") && !strstr(curve, "inf"), "the curve has a point nowhere");
  return true;
}

/* The length must fit the counts, so most changes are to one field. */
static void change(specimen *s, blind_change *blind) {
  if (s->bytes >= 8 && pick(&s->random, 2))
    splice(s, 4 * pick(&s->random, s->bytes / 4 - 1), 8, &(int64_t){awkward_number(&s->random)}, 8);
  else
    s->bytes = blind(s->data, s->bytes, s->room);
}

const fuzz_target target = {try_input, change};

/* Gives a target to libFuzzer. */
#include "cli/base/memory.h"
#include "fuzz/fuzz.h"

blind_change LLVMFuzzerMutate;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  target.try_input(data, bytes);
  release_all();
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t room, unsigned seed) {
  if (!target.change) return LLVMFuzzerMutate(data, bytes, room);
  specimen s = {data, bytes, room, seed};
  target.change(&s, LLVMFuzzerMutate);
  return s.bytes;
}

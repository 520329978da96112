/* What the planner knows of each instruction set. */
#include "plan/planner.h"

inlay_target inlay_target_of(inlay_isa isa) {
  /* LANES, TILE_VECTORS, HALF_LANES and WORD_TILE_VECTORS of the headers in kernels/simd. */
  switch (isa) {
    case INLAY_ISA_AVX512_VNNI:
      return (inlay_target){isa, 16, 4, 8, 4, INLAY_UNSIGNED_BYTE_DOTS, 1};
    case INLAY_ISA_AVX512: return (inlay_target){isa, 16, 4, 8, 4, INLAY_NO_BYTE_DOTS, 1};
    case INLAY_ISA_AVX2: return (inlay_target){isa, 8, 3, 0, 2, INLAY_NO_BYTE_DOTS, 1};
    case INLAY_ISA_NEON_DOT: return (inlay_target){isa, 4, 4, 0, 4, INLAY_SIGNED_BYTE_DOTS, 1};
    case INLAY_ISA_NEON: return (inlay_target){isa, 4, 4, 0, 4, INLAY_NO_BYTE_DOTS, 1};
    default: return (inlay_target){isa, 4, 2, 0, 2, INLAY_NO_BYTE_DOTS, 1};
  }
}

#include "plan/planner.h"

inlay_target inlay_target_of(inlay_isa isa) {
  /* LANES, TILE_VECTORS and HALF_LANES of the headers in kernels/simd. */
  switch (isa) {
    case INLAY_ISA_AVX512: return (inlay_target){isa, 16, 4, 8};
    case INLAY_ISA_AVX2: return (inlay_target){isa, 8, 3, 0};
    case INLAY_ISA_NEON: return (inlay_target){isa, 4, 4, 0};
    default: return (inlay_target){isa, 4, 2, 0};
  }
}

#include "plan/planner.h"

inlay_target inlay_target_of(inlay_isa isa) {
  /* LANES and TILE_VECTORS of the headers in kernels/simd. */
  switch (isa) {
    case INLAY_ISA_AVX512: return (inlay_target){isa, 16, 4};
    case INLAY_ISA_AVX2: return (inlay_target){isa, 8, 3};
    case INLAY_ISA_NEON: return (inlay_target){isa, 4, 4};
    default: return (inlay_target){isa, 4, 2};
  }
}

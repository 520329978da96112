/* Evenly spaced numbers. */
#ifndef INLAY_OPS_RANGE_H
#define INLAY_OPS_RANGE_H

#include "graph/program.h"

/* From `start` up to, but not including, `limit`. The three are float32, int32 or int64 scalars,
 * and decide a shape. */
inlay_value *inlay_number_range(inlay_site *site, inlay_value *start, inlay_value *limit,
                                inlay_value *step);

#endif

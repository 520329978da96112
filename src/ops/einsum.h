/* Einstein's notation, as a matmul between transposes. */
#ifndef INLAY_OPS_EINSUM_H
#define INLAY_OPS_EINSUM_H

#include "graph/builder.h"

/* `equation` is like "...ij,jk->...ik". With one operand, `y` is NULL. */
inlay_value *inlay_einsum(inlay_builder *b, const char *equation, inlay_value *x, inlay_value *y);

#endif

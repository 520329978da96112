/* Tables of keys, which are strings, int32 or int64; and hashing. */
#ifndef INLAY_OPS_KEYS_H
#define INLAY_OPS_KEYS_H

#include "graph/builder.h"

/* The int32 positions that put constant keys in order, leaving out each repeat of a key. */
inlay_value *inlay_order_keys(inlay_builder *b, const inlay_value *keys);

/* Where each of `wanted` is among keys that are in order, as int32; or else the number of keys. */
inlay_value *inlay_find_keys(inlay_builder *b, inlay_value *keys, inlay_value *wanted);

/* For each of the [functions, bits] seeds, the sign of the weighted sum of the hashes of the rows
 * of x. `packs` makes one int32 of each function's number and bits. `weights` may be NULL. */
inlay_value *inlay_hash_signs(inlay_builder *b, inlay_value *seeds, inlay_value *x,
                              inlay_value *weights, bool packs);

#endif

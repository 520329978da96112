/* Tables of keys, which are strings, int32 or int64; and hashing. */
#ifndef INLAY_OPS_KEYS_H
#define INLAY_OPS_KEYS_H

#include "graph/program.h"

/* The int32 positions that put keys in order, leaving out each repeat of a key. */
inlay_value *inlay_order_keys(inlay_site *site, inlay_value *keys);

/* The same, with the last repeated so that there is one for each key. `distinct` is an int32. */
inlay_value *inlay_order_padded_keys(inlay_builder *b, inlay_value *keys, inlay_value **distinct);

/* Where each of `wanted` is among keys that are in order, as int32; or else the number of keys. */
inlay_value *inlay_find_keys(inlay_builder *b, inlay_value *keys, inlay_value *wanted);

/* A uint64 for each string: FarmHash's Fingerprint64, or with a key of two words SipHash-2-4. */
inlay_value *inlay_hash_strings(inlay_builder *b, inlay_value *x, const int64_t *key);

/* For each of the [functions, bits] seeds, the sign of the weighted sum of the hashes of the rows
 * of x. `packs` makes one int32 of each function's number and bits. `weights` may be NULL. */
inlay_value *inlay_hash_signs(inlay_builder *b, inlay_value *seeds, inlay_value *x,
                              inlay_value *weights, bool packs);

#endif

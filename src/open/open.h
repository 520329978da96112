/* What the rest of the library needs of a model's files, beyond the public calls that open them. */
#ifndef INLAY_OPEN_OPEN_H
#define INLAY_OPEN_OPEN_H

#include "model/model.h"

/* inlay_model_open_with(), but it holds copies of the files, which may then change in place. */
inlay_model *inlay_model_open_copy(const char *path, const inlay_model_options *options,
                                   inlay_error *error);

/* Of the bytes of its files, and so the same in every release: their CRC-32Cs, added up. */
uint32_t inlay_model_checksum(const inlay_model *model);

/* Replaces `*model` with the one for a session's tags, feeds and fetches, which it then owns. */
inlay_status inlay_model_select(const inlay_model **model, const char *tags, const char *feeds,
                                const char *fetches, inlay_error *error);

/* attach.c. The first comes before the file is read. The second adds TensorFlow's delegate if the
 * environment names it, and partitions the program. */
inlay_status inlay_copy_delegates(inlay_model *model, const inlay_model_options *options,
                                  inlay_error *error);
inlay_status inlay_attach_delegates(inlay_model *model, inlay_error *error);
void inlay_detach_delegates(inlay_model *model);

#endif

/* Writing a file so that, whatever happens, its path holds either the old contents or the new. */
#ifndef INLAY_BASE_REPLACE_H
#define INLAY_BASE_REPLACE_H

#include <inlay/inlay.h>

typedef struct inlay_piece {
  const void *data;
  size_t bytes;
} inlay_piece;

/* Writes the pieces to a draft beside `path`, flushes that to the disk, and renames it. A failure
 * removes the draft. The message names the path. */
inlay_status inlay_replace_file(const char *path, const inlay_piece *pieces, int count,
                                inlay_error *error);

#endif

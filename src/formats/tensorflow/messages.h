/* From the messages of messages.proto to inlay's own terms. */
#ifndef INLAY_FORMATS_TENSORFLOW_MESSAGES_H
#define INLAY_FORMATS_TENSORFLOW_MESSAGES_H

#include "formats/tensorflow/node.h"
#include "messages.pb-c.h"

/* Fails with INLAY_BAD_MODEL, and adds the remedy to the message. */
INLAY_PRINTF(2, 3) inlay_status inlay_tf_damaged(inlay_error *error, const char *format, ...);

/* Sets the pointer at `message`. The message depends only on `pool`. */
inlay_status inlay_tf_unpack(inlay_pool *pool, const ProtobufCMessageDescriptor *kind,
                             const void *data, size_t bytes, void *message, inlay_error *error);

/* Takes a varint off the front of `bytes`. False if there is none. */
bool inlay_tf_take_varint(ProtobufCBinaryData *bytes, uint64_t *number);

/* The results of these depend only on `pool`. */
inlay_status inlay_tf_convert_node(inlay_pool *pool, const InlayTf__Node *from, tf_node *node,
                                   inlay_error *error);
inlay_status inlay_tf_convert_shape(inlay_pool *pool, const InlayTf__Shape *from, tf_shape *shape,
                                    inlay_error *error);

/* Sets the form, and the data unless inlay lacks the type. */
inlay_status inlay_tf_convert_tensor(inlay_pool *pool, const InlayTf__Tensor *from,
                                     inlay_tensor *tensor, inlay_error *error);

/* The checked form of a tensor whose shape must be known. Strings have no room yet. */
inlay_status inlay_tf_convert_form(int type_code, const InlayTf__Shape *shape, inlay_form *form,
                                   inlay_error *error);

/* Gives a tensor of strings its room and its data. The last of `count` strings repeats. */
inlay_status inlay_tf_fill_strings(inlay_pool *pool, const ProtobufCBinaryData *strings,
                                   size_t count, inlay_tensor *tensor, inlay_error *error);

#endif

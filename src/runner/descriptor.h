/* Files and pipes. Messages leave the path for the caller to add. */
#ifndef INLAY_RUNNER_DESCRIPTOR_H
#define INLAY_RUNNER_DESCRIPTOR_H

#include <inlay/inlay.h>
#include <poll.h>

/* "cannot ACTION: " and the cause that errno has, as INLAY_IO_ERROR. */
inlay_status inlay_fail_system(inlay_error *error, const char *action);

/* The time that is `seconds` from now, for the functions below. With 0 it never comes. */
double inlay_deadline(double seconds);
bool inlay_is_past(double deadline);

/* poll(), through any signals. Fails at the deadline. */
inlay_status inlay_wait(struct pollfd *descriptors, int count, double deadline, inlay_error *error);

/* Writes every byte, even to a descriptor that does not block, and raises no SIGPIPE. */
inlay_status inlay_write_all(int descriptor, const void *data, size_t bytes, double deadline,
                             inlay_error *error);

#endif

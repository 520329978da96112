/* Partitions that shape their outputs as they run, which the driver runs between segments. */
#ifndef INLAY_SESSION_DRIVEN_JOBS_H
#define INLAY_SESSION_DRIVEN_JOBS_H

#include "partition/partition.h"
#include "session/driver.h"

/* Runs a partition on its function's `tensors`. `*results` lasts until it runs again. */
inlay_status inlay_drive_part(inlay_driver *driver, const inlay_part *part,
                              const inlay_datum *tensors, const inlay_datum **results,
                              inlay_error *error);

void inlay_release_driven_parts(inlay_driver *driver);

#endif

/* The output_spec.json that LLVM and runners read beside a policy. */
#ifndef CLI_NEW_OUTPUT_SPEC_H
#define CLI_NEW_OUTPUT_SPEC_H

#include <inlay/convert.h>

/* For the network that these options make. */
bool write_output_spec(const char *path, const inlay_network_options *options);

#endif

/* The --isa option of the commands that compile. */
#ifndef CLI_OPTIONS_ISA_LIST_H
#define CLI_OPTIONS_ISA_LIST_H

#include "options/options.h"

option_parser parse_isas; /* inlay_compile_options */

#endif

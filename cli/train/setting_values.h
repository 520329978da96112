/* Parsers of the values that training settings take. */
#ifndef CLI_TRAIN_SETTING_VALUES_H
#define CLI_TRAIN_SETTING_VALUES_H

#include "train/settings.h"

option_parser parse_switch, parse_negated_switch; /* bool: true, false or no value */
option_parser parse_amount, parse_share;          /* double: at least 0, and also below 1 */
option_parser parse_length;                       /* int64_t, at least 0 */
option_parser parse_indices;                      /* index_list */
option_parser parse_reduction, parse_optimizer, parse_schedule;

/* Each takes VALUE or OUTPUT=VALUE, and adds to an objective_list. */
option_parser parse_loss, parse_from_logits, parse_loss_weight;

#endif

#include "property.h"

void choose_tuning(fw_pool_options *options, dice *choices) {
    static const int spins[] = {FW_NONE, 1, 50};
    if (!one_in(choices, 3)) return;
    options->spin_us = spins[below(choices, 3)];
    options->victims = (fw_victim_order)below(choices, FW_NEAREST_VICTIMS + 1);
    options->steal_batch = 1 << below(choices, 8);
    options->wake_fanout = 1 << below(choices, 7);
    options->join_helps = (fw_join_help)below(choices, FW_HELP_NOBODY + 1);
    if (one_in(choices, 2)) options->max_forks = 1 + below(choices, 64);
}

/* For scenarios on a whole pool. */
#ifndef MODEL_SCENARIOS_POOLS_H
#define MODEL_SCENARIOS_POOLS_H

#include "scenarios/scenario.h"

#include <forkwise.h>

static inline fw_switch either_way(void) {
    return model_choose(2) ? FW_ON : FW_OFF;
}

static inline fw_scheduler any_scheduler(void) {
    unsigned count = 0;
    while (fw_scheduler_name((fw_scheduler)(count + 1))) count++;
    return (fw_scheduler)(1 + model_choose(count));
}

static inline void ignore_failure(void *context, int error) {
    (void)context, (void)error;
}

static inline fw_pool *pool_with(fw_pool_options options) {
    fw_pool *pool;
    if (!options.scheduler) options.scheduler = any_scheduler();
    if (!options.threads) options.threads = 1 + (int)model_choose(2);
    if (!options.borrow_seats) options.borrow_seats = either_way();
    if (!options.membarrier) options.membarrier = model_choose(4) ? FW_ON : FW_OFF;
    if (model_choose(4) == 0) options.join_helps = (fw_join_help)model_choose(3);
    options.on_error = ignore_failure;
    CHECK_OK(fw_pool_create(&pool, &options));
    return pool;
}

#endif

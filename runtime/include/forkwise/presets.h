/* Options for the usual kinds of pool, to pass to fw_pool_create as they are or changed. Each has a
 * limit, past which a submission gets FW_REJECTED. A thread count of 0 is fw_usable_cpus(). */
#ifndef FORKWISE_PRESETS_H
#define FORKWISE_PRESETS_H

#include <forkwise/options.h>

#define FW_PRESET_CAPACITY ((size_t)1 << 20) /* waiting submissions, and waiting timers */
#define FW_PRESET_MAX_THREADS 256            /* for the cached pool */

/* These are inline so that the options have the size that the program was built with. */

/* A fixed number of threads behind one queue. */
static inline fw_pool_options fw_fixed_preset(int threads) {
    fw_pool_options options;
    __builtin_memset(&options, 0, sizeof options);
    options.scheduler = FW_CENTRAL;
    options.threads = threads;
    options.capacity = FW_PRESET_CAPACITY;
    return options;
}

/* One task at a time, strictly in order, and always on the same thread. */
static inline fw_pool_options fw_single_preset(void) {
    fw_pool_options options = fw_fixed_preset(1);
    options.max_spares = FW_NONE;
    options.plain_blocking = FW_ON;
    options.borrow_seats = FW_OFF;
    return options;
}

/* No queue: a task gets an idle thread or a new one. All but one exit after an idle minute. */
static inline fw_pool_options fw_cached_preset(void) {
    fw_pool_options options = fw_fixed_preset(1);
    options.max_threads = FW_PRESET_MAX_THREADS;
    options.keep_alive = 60 * FW_SECOND;
    options.queue = FW_SYNCHRONOUS_QUEUE;
    options.capacity = 0;
    return options;
}

/* For timers: when several are due, the action with the highest priority starts first. */
static inline fw_pool_options fw_scheduled_preset(int threads) {
    fw_pool_options options = fw_fixed_preset(threads);
    options.queue = FW_PRIORITY_QUEUE;
    return options;
}

/* Work stealing in async mode, for many independent tasks. */
static inline fw_pool_options fw_work_stealing_preset(int threads) {
    fw_pool_options options = fw_fixed_preset(threads);
    options.scheduler = FW_FIFO;
    return options;
}

#endif

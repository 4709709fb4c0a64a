#include "pool/settings.h"

#include "base/sized.h"
#include "base/stack.h"

enum { DEFAULT_SPARES = 64, SMALLEST_STACK = 64 * 1024 };

/* Address space only. Recursion goes as deep on a worker as it does in serial code, with larger
 * frames, and the system's default is as little as 128 KiB. */
#define DEFAULT_STACK ((size_t)64 * 1024 * 1024)
#define DEFAULT_KEEP_ALIVE (10 * FW_SECOND)

/* A thief must be able to go as deep as the caller that it steals from. A stack beyond this size is
 * a main thread's that has no limit. */
#define LARGEST_MATCHED_STACK (UINT64_C(4) << 30)

static size_t default_stack(void) {
    size_t creators = fw_stack_space().size;
    return creators > DEFAULT_STACK && creators <= LARGEST_MATCHED_STACK ? creators : DEFAULT_STACK;
}

static int64_t or_default(int64_t value, int64_t default_value) {
    return value == 0 ? default_value : value == FW_NONE ? 0 : value;
}

static bool settle_switch(fw_switch *value, bool is_on_by_default) {
    if (*value == FW_DEFAULT) *value = is_on_by_default ? FW_ON : FW_OFF;
    return *value == FW_ON || *value == FW_OFF;
}

static fw_status settle_switches(fw_pool_options *settings) {
    /* A borrower has run no hook, and brings its own stack. */
    bool may_borrow =
        !settings->on_thread_start && !settings->on_thread_exit && !settings->stack_size;
    bool are_valid = settle_switch(&settings->borrow_seats, may_borrow) &&
                     settle_switch(&settings->membarrier, true) &&
                     settle_switch(&settings->plain_blocking, false) &&
                     settle_switch(&settings->count_forks, false) &&
                     settle_switch(&settings->block_signals, false);
    return are_valid ? FW_OK : FW_BAD_SWITCH;
}

static fw_status settle_limits(fw_pool_options *settings) {
    settings->max_spares = (int)or_default(settings->max_spares, DEFAULT_SPARES);
    if (settings->max_spares < 0 || settings->max_spares > FW_MAX_THREADS) return FW_BAD_SPARES;
    settings->keep_alive = or_default(settings->keep_alive, DEFAULT_KEEP_ALIVE);
    settings->block_timeout = or_default(settings->block_timeout, FW_FOREVER);
    if (settings->keep_alive < 0 || settings->block_timeout < 0) return FW_BAD_DURATION;
    if (!settings->stack_size) settings->stack_size = default_stack();
    return settings->stack_size < SMALLEST_STACK || settings->stack_size > SIZE_MAX / 2
               ? FW_BAD_STACK_SIZE
               : FW_OK;
}

static fw_status check_queue(const fw_pool_options *settings) {
    if ((unsigned)settings->queue > FW_TRANSFER_QUEUE || settings->queue == FW_DELAY_QUEUE)
        return FW_BAD_QUEUE;
    if (settings->scheduler != FW_CENTRAL && settings->queue != FW_LINKED_QUEUE)
        return FW_NEEDS_CENTRAL;
    if ((unsigned)settings->when_full > FW_CUSTOM ||
        (settings->when_full == FW_CUSTOM && !settings->on_full))
        return FW_BAD_POLICY;
    if (settings->when_full == FW_DISCARD_OLDEST && settings->queue == FW_SYNCHRONOUS_QUEUE)
        return FW_NOTHING_TO_DISCARD;
    return FW_OK;
}

fw_status fw_settle_sizes(fw_pool_options *settings, const fw_cpus *allowed) {
    if (!settings->threads) {
        int cpus = fw_cpus_usable(allowed);
        int most = settings->max_threads > 0 ? settings->max_threads : FW_MAX_THREADS;
        settings->threads = cpus < most ? cpus : most;
    }
    if (!settings->max_threads) settings->max_threads = settings->threads;
    if (settings->threads < 1 || settings->threads > settings->max_threads ||
        settings->max_threads > FW_MAX_THREADS)
        return FW_BAD_THREADS;
    if (settings->max_threads == settings->threads) return FW_OK;
    if (settings->scheduler != FW_CENTRAL) return FW_NEEDS_CENTRAL;
    bool can_fill = settings->capacity > 0 || settings->queue == FW_SYNCHRONOUS_QUEUE;
    return can_fill ? FW_OK : FW_UNREACHABLE_MAXIMUM;
}

fw_status fw_settle_options(fw_pool_options *settings, const fw_pool_options *given, size_t size,
                            const fw_cpus *allowed) {
    if (!fw_copy_sized(settings, sizeof *settings, given, size)) return FW_BAD_OPTIONS;
    if ((unsigned)settings->scheduler > FW_ADAPTIVE) return FW_BAD_SCHEDULER;
    if (settings->scheduler == FW_DEFAULT_SCHEDULER) settings->scheduler = FW_STEAL;
    if (!settings->name) settings->name = "forkwise";
    if (settings->distances && !settings->threads) return FW_BAD_THREADS;
    fw_status status = settle_switches(settings);
    if (status == FW_OK) status = settle_limits(settings);
    if (status == FW_OK) status = check_queue(settings);
    return status == FW_OK ? fw_settle_sizes(settings, allowed) : status;
}

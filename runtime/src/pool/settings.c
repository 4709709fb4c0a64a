#include "pool/settings.h"

#include "base/minmax.h"
#include "base/sized.h"
#include "base/spin.h"
#include "base/stack.h"
#include "schedulers/scheduler.h"

#include <sys/resource.h>
#include <unistd.h>

enum { DEFAULT_SPARES = 64, SMALLEST_STACK = 64 * 1024, SMALLEST_DEFAULT_STACK = 1024 * 1024 };

/* Address space only. Recursion goes as deep on a worker as it does in serial code, with larger
 * frames, and the system's default is as little as 128 KiB. */
#define DEFAULT_STACK ((size_t)64 * 1024 * 1024)
#define DEFAULT_KEEP_ALIVE (10 * FW_SECOND)

/* A stack beyond this size is a main thread's that has no limit. */
#define LARGEST_MATCHED_STACK (UINT64_C(4) << 30)

static size_t default_stack(void) {
    size_t creators = fw_stack_space().size;
    return creators > DEFAULT_STACK && creators <= LARGEST_MATCHED_STACK ? creators : DEFAULT_STACK;
}

static size_t address_space(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return (size_t)fw_min(limit.rlim_cur, SIZE_MAX);
}

/* The core threads take at most a quarter of the address space; or, to match a stack with no limit,
 * of the memory, since a system that does not overcommit sets that much aside. */
size_t fw_stack_to_match(const fw_pool_options *settings, size_t callers) {
    uint64_t room = address_space();
    if (callers > LARGEST_MATCHED_STACK)
        room = fw_min(room, (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
    return (size_t)fw_min(callers, room / 4 / (unsigned)settings->threads);
}

/* 16 MiB of address space. The 17,844 levels of the UTS tree T3L hold up to 90,000 forks. */
#ifndef FW_DEFAULT_FORKS
#define FW_DEFAULT_FORKS (1 << 17)
#endif
enum { MOST_FORKS = 1 << 28 };

/* More than this leaves the other thieves too little; fewer wakes take too many rounds. */
enum { DEFAULT_STEAL_BATCH = 8, MOST_STEAL_BATCH = 128, DEFAULT_WAKE_FANOUT = 4 };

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
                     settle_switch(&settings->block_signals, false) &&
                     settle_switch(&settings->pin_threads, false);
    return are_valid ? FW_OK : FW_BAD_SWITCH;
}

static fw_status settle_limits(fw_pool_options *settings) {
    settings->max_spares = (int)or_default(settings->max_spares, DEFAULT_SPARES);
    if (settings->max_spares < 0 || settings->max_spares > FW_MAX_THREADS) return FW_BAD_SPARES;
    settings->keep_alive = or_default(settings->keep_alive, DEFAULT_KEEP_ALIVE);
    settings->block_timeout = or_default(settings->block_timeout, FW_FOREVER);
    if (settings->keep_alive < 0 || settings->block_timeout < 0) return FW_BAD_DURATION;
    return FW_OK;
}

/* Under a limit on address space, the defaults shrink until the core threads take half of it. */
static fw_status settle_address_space(fw_pool_options *settings) {
    size_t stack = default_stack(), forks = FW_DEFAULT_FORKS;
    size_t share = address_space() / 2 / (unsigned)settings->threads;
    while (stack / 2 >= SMALLEST_DEFAULT_STACK &&
           stack + stack / 2 + forks * sizeof(fw_record) > share)
        stack /= 2, forks = (forks + 1) / 2;
    if (!settings->stack_size) settings->stack_size = stack;
    if (!settings->max_forks) settings->max_forks = forks;
    if (settings->max_forks > MOST_FORKS) return FW_BAD_TUNING;
    return settings->stack_size < SMALLEST_STACK || settings->stack_size > SIZE_MAX / 2
               ? FW_BAD_STACK_SIZE
               : FW_OK;
}

static fw_status settle_tuning(fw_pool_options *settings) {
    if (!settings->victims)
        settings->victims = settings->distances ? FW_NEAREST_VICTIMS : FW_RANDOM_VICTIMS;
    if (!settings->steal_batch) settings->steal_batch = DEFAULT_STEAL_BATCH;
    if (!settings->wake_fanout) settings->wake_fanout = DEFAULT_WAKE_FANOUT;
    settings->spin_us = (int)or_default(settings->spin_us, FW_DEFAULT_SPIN / FW_MICROSECOND);
    bool are_valid = (unsigned)settings->victims <= FW_NEAREST_VICTIMS &&
                     (unsigned)settings->join_helps <= FW_HELP_NOBODY && settings->spin_us >= 0 &&
                     settings->steal_batch > 0 && settings->steal_batch <= MOST_STEAL_BATCH &&
                     settings->wake_fanout > 0 && settings->wake_fanout <= FW_MOST_WAKE_FANOUT;
    return are_valid ? FW_OK : FW_BAD_TUNING;
}

static bool is_executor(const fw_pool_options *settings) {
    return !fw_scheduler_table_of(settings->scheduler)->steal;
}

static fw_status check_queue(const fw_pool_options *settings) {
    if ((unsigned)settings->queue > FW_TRANSFER_QUEUE || settings->queue == FW_DELAY_QUEUE)
        return FW_BAD_QUEUE;
    if (!is_executor(settings) && settings->queue != FW_LINKED_QUEUE) return FW_NEEDS_CENTRAL;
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
    if (!is_executor(settings)) return FW_NEEDS_CENTRAL;
    bool can_fill = settings->capacity > 0 || settings->queue == FW_SYNCHRONOUS_QUEUE;
    return can_fill ? FW_OK : FW_UNREACHABLE_MAXIMUM;
}

fw_status fw_settle_options(fw_pool_options *settings, const fw_pool_options *given, size_t size,
                            const fw_cpus *allowed) {
    if (!fw_copy_sized(settings, sizeof *settings, given, size) || settings->reserved)
        return FW_BAD_OPTIONS;
    if (settings->scheduler == FW_DEFAULT_SCHEDULER) settings->scheduler = FW_STEAL;
    if (!fw_scheduler_table_of(settings->scheduler)) return FW_BAD_SCHEDULER;
    if (!settings->name) settings->name = "forkwise";
    if (settings->distances && !settings->threads) return FW_BAD_THREADS;
    fw_status status = settle_switches(settings);
    if (status == FW_OK) status = settle_limits(settings);
    if (status == FW_OK) status = check_queue(settings);
    if (status == FW_OK) status = settle_tuning(settings);
    if (status == FW_OK) status = fw_settle_sizes(settings, allowed);
    return status == FW_OK ? settle_address_space(settings) : status;
}

/* A round of random calls: the options of its pool, its threads, and the checks at its end. */
#include "property.h"

#include <pthread.h>
#include <string.h>

enum { MOST_CALLERS = 4, CELLS_EACH = 1 << LARGEST_CALL_BITS };

static cell cells[MOST_CALLERS][CELLS_EACH];

static void choose_limits(fw_pool_options *options, dice *choices) {
    static const fw_policy policies[] = {FW_ABORT, FW_CALLER_RUNS, FW_DISCARD, FW_DISCARD_OLDEST,
                                         FW_BLOCK};
    static const fw_queue_kind kinds[] = {FW_LINKED_QUEUE, FW_ARRAY_QUEUE, FW_PRIORITY_QUEUE,
                                          FW_TRANSFER_QUEUE, FW_SYNCHRONOUS_QUEUE};
    options->capacity = (size_t)1 << below(choices, 10);
    options->when_full = policies[below(choices, 5)];
    options->block_timeout = FW_MILLISECOND;
    if (options->scheduler != FW_CENTRAL) return;
    options->max_threads += (int)below(choices, 3);
    options->queue = kinds[below(choices, options->when_full == FW_DISCARD_OLDEST ? 4 : 5)];
    if (options->queue == FW_SYNCHRONOUS_QUEUE) options->capacity = 0;
}

static fw_pool_options choose_options(fw_scheduler scheduler, dice *choices) {
    static const int thread_counts[] = {1, 2, 2, 2, 3, 4, 8};
    fw_pool_options options = {.scheduler = scheduler, .keep_alive = FW_MILLISECOND};
    options.threads = one_in(choices, 64) ? 64 : thread_counts[below(choices, 7)];
    options.max_threads = options.threads;
    options.membarrier = one_in(choices, 4) ? FW_OFF : FW_ON;
    options.borrow_seats = one_in(choices, 4) ? FW_OFF : FW_ON;
    if (one_in(choices, 3)) choose_limits(&options, choices);
    choose_tuning(&options, choices);
    return options;
}

static void *call_until_out_of_cells(void *self) {
    while (((caller *)self)->cells_left > 0) make_random_call(self);
    return NULL;
}

/* Returns the number of tasks that ran. A task may be missing only if the pool has counted it. */
static uint64_t check_and_clear_cells(uint32_t callers, uint64_t discarded) {
    uint64_t ran = 0, missing = 0;
    for (uint32_t i = 0; i < callers; i++) {
        for (cell *own = cells[i]; own < cells[i] + CELLS_EACH; own++) {
            unsigned runs = own->runs;
            if (own->expected_runs == AT_MOST_ONCE && runs == 0)
                missing++;
            else
                CHECK_EQUAL(runs, own->expected_runs != NEVER);
            CHECK_EQUAL(own->cleanups, own->expected_cleanups);
            ran += runs;
        }
    }
    CHECK(missing <= discarded);
    memset(cells, 0, callers * sizeof *cells);
    return ran;
}

uint64_t play_round_of_calls(fw_scheduler scheduler, dice choices) {
    fw_pool_options options = choose_options(scheduler, &choices);
    fw_pool *pool = create_pool(options);
    bool ends_early = one_in(&choices, 4), ends_now = ends_early && one_in(&choices, 2);
    bool may_drop =
        ends_now || options.when_full == FW_DISCARD || options.when_full == FW_DISCARD_OLDEST;

    uint32_t count = 1 + below(&choices, MOST_CALLERS);
    caller callers[MOST_CALLERS];
    pthread_t threads[MOST_CALLERS];
    for (uint32_t i = 0; i < count; i++) {
        callers[i] = (caller){pool, &options, may_drop, roll(&choices), cells[i], CELLS_EACH};
        CHECK(pthread_create(&threads[i], NULL, call_until_out_of_cells, &callers[i]) == 0);
    }
    if (ends_early) {
        sleep_for(below(&choices, CELLS_EACH) * FW_MICROSECOND / 4);
        CHECK_OK(ends_now ? fw_pool_shutdown_now(pool, NULL) : fw_pool_shutdown(pool));
    }
    for (uint32_t i = 0; i < count; i++) CHECK(pthread_join(threads[i], NULL) == 0);

    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    fw_counts counts = counts_of(pool);
    CHECK(counts.active == 0 && counts.queued == 0);
    uint64_t ran = check_and_clear_cells(count, counts.discarded);
    CHECK_OK(fw_pool_destroy(pool));
    return ran;
}

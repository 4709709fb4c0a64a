/* Memory follows the live tasks, and a drained backlog's is given back. */
#include "actions.h"
#include "process.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>

#define MIB ((size_t)1 << 20)

/* --- What the library holds: its small blocks, and the resident pages of its large ones --- */

enum { MOST_LARGE_BLOCKS = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *large_blocks[MOST_LARGE_BLOCKS];
static atomic_size_t small_bytes;

static void *note(void *block, bool is_added) {
    size_t size = block ? malloc_usable_size(block) : 0;
    if (size < MIB / 4) {
        atomic_fetch_add_explicit(&small_bytes, is_added ? size : -size, memory_order_relaxed);
        return block;
    }
    pthread_mutex_lock(&lock);
    int slot = 0;
    while (large_blocks[slot] != (is_added ? NULL : block)) CHECK(++slot < MOST_LARGE_BLOCKS);
    large_blocks[slot] = is_added ? block : NULL;
    pthread_mutex_unlock(&lock);
    return block;
}

WRAPPER(void *, malloc, size_t size) {
    return note(__real_malloc(size), true);
}

WRAPPER(void *, calloc, size_t count, size_t size) {
    return note(__real_calloc(count, size), true);
}

WRAPPER(void *, aligned_alloc, size_t alignment, size_t size) {
    return note(__real_aligned_alloc(alignment, size), true);
}

WRAPPER(void *, realloc, void *block, size_t size) {
    return note(__real_realloc(note(block, false), size), true);
}

WRAPPER(void, free, void *block) {
    __real_free(note(block, false));
}

static size_t resident_bytes(char *block) {
    static unsigned char is_resident[1 << 16];
    size_t page = (size_t)sysconf(_SC_PAGESIZE), offset = (uintptr_t)block % page, bytes = 0;
    size_t pages = (offset + malloc_usable_size(block)) / page;
    CHECK(pages <= sizeof is_resident && mincore(block - offset, pages * page, is_resident) == 0);
    while (pages-- > 0) bytes += (is_resident[pages] & 1) * page;
    return bytes;
}

static size_t held(void) {
    size_t bytes = small_bytes;
    pthread_mutex_lock(&lock);
    for (int slot = 0; slot < MOST_LARGE_BLOCKS; slot++)
        if (large_blocks[slot]) bytes += resident_bytes(large_blocks[slot]);
    pthread_mutex_unlock(&lock);
    return bytes;
}

/* --- Backlogs --- */

/* Each container may keep 4 MiB. Timers pass through three: their heap, and a priority queue's heap
 * and spare items. */
#define KEPT (13 * MIB)

static void check_given_back(size_t peak) {
    CHECK(peak > KEPT + 2 * MIB);
    while (held() > KEPT) sleep_for(10 * FW_MILLISECOND);
}

enum { JOBS = 1 << 20, ITEMS = 1 << 18 };

static int queue_jobs(void *pool, void **peak) {
    static size_t bytes;
    for (int i = 0; i < JOBS; i++) CHECK_OK(fw_execute(pool, do_nothing, NULL));
    bytes = held();
    *peak = &bytes;
    return 0;
}

static void check_backlog(fw_pool_options options, bool is_own) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    gate busy = {0};
    void *peak;
    if (is_own) {
        fw_future *future = submit(pool, queue_jobs, pool);
        CHECK_OK(fw_future_get(future, &peak, FW_FOREVER));
        fw_future_release(future);
    } else {
        occupy(pool, 1, &busy);
        queue_jobs(pool, &peak);
        open_gate(&busy);
    }
    CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
    check_given_back(*(size_t *)peak);
    CHECK_OK(finish(submit(pool, succeed, NULL)));
    CHECK_OK(fw_pool_destroy(pool));
}

SCHEDULER_TEST(a_drained_backlog_is_given_back) {
    if (SLOWDOWN > 1 && options.scheduler > FW_STEAL) return; /* the same containers */
    check_backlog(options, false);
    if (options.scheduler != FW_CENTRAL) check_backlog(options, true);
}

TEST(an_emptied_queue_is_given_back) {
    static const fw_queue_kind kinds[] = {FW_LINKED_QUEUE, FW_PRIORITY_QUEUE, FW_DELAY_QUEUE,
                                          FW_TRANSFER_QUEUE};
    for (int kind = 0; kind < 4; kind++) {
        fw_queue *queue;
        char item[64 * SLOWDOWN] = {0};
        CHECK_OK(fw_queue_create(&queue, kinds[kind], sizeof item, 0));
        for (int i = 0; i < ITEMS / SLOWDOWN; i++) CHECK_OK(fw_queue_put(queue, item, FW_NO_WAIT));
        size_t peak = held();
        for (int i = 0; i < ITEMS / SLOWDOWN; i++) CHECK_OK(fw_queue_take(queue, item, FW_FOREVER));
        check_given_back(peak);
        fw_queue_destroy(queue);
    }
}

TEST(timers_that_have_fired_or_were_cancelled_are_given_back) {
    enum { TIMERS = SLOWDOWN > 1 ? ITEMS : JOBS };
    static fw_future *timers[TIMERS];
    fw_pool *pool = create_pool(fw_scheduled_preset(1));
    for (int cancels = 0; cancels <= 1; cancels++) {
        gate busy = {0};
        occupy(pool, 1, &busy);
        for (int i = 0; i < TIMERS; i++)
            CHECK_OK(fw_schedule(pool, &timers[i], ACTION(succeed, NULL), cancels * AN_HOUR));
        size_t peak = held();
        open_gate(&busy);
        for (int i = 0; i < TIMERS; fw_future_release(timers[i++]))
            if (cancels) CHECK_OK(fw_future_cancel(timers[i]));
        CHECK_OK(fw_pool_wait_idle(pool, FW_FOREVER));
        check_given_back(peak);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- What must not pile up while no worker is free --- */

enum { ROUNDS = 100000 / SLOWDOWN };

static void check_steady(fw_function *round, void *arg) {
    size_t before = held();
    for (int i = 0; i < ROUNDS; i++) round(arg);
    CHECK(held() < before + MIB / 4);
}

static void submit_and_wait(void *pool) {
    fw_future *futures[2];
    fw_action both[] = {*ACTION(succeed, NULL), *ACTION(succeed, NULL)};
    CHECK_OK(fw_invoke_all(pool, futures, both, 2, FW_FOREVER));
    for (int i = 0; i < 2; i++) fw_future_release(futures[i]);
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, NULL, NULL));
    CHECK_OK(fw_group_submit(group, both));
    CHECK_OK(fw_group_wait(group, FW_FOREVER));
    fw_group_release(group);
}

static void submit_and_cancel(void *pool) {
    fw_future *futures[] = {submit(pool, succeed, NULL), submit(pool, succeed, NULL)};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(fw_future_cancel(futures[i]));
        fw_future_release(futures[i]);
    }
}

static int serve(void *unused, void **value) {
    (void)unused, (void)value;
    check_steady(submit_and_wait, fw_current_pool());
    check_steady(submit_and_cancel, fw_current_pool());
    return 0;
}

SCHEDULER_TEST(finished_futures_do_not_pile_up) {
    options.threads = 1;
    fw_pool *pool = create_pool(options);
    CHECK_OK(finish(submit(pool, serve, NULL)));
    gate busy = {0};
    occupy(pool, 1, &busy);
    check_steady(submit_and_cancel, pool);
    open_gate(&busy);
    CHECK_OK(fw_pool_destroy(pool));
}

static int poll_group(void *group, void **value) {
    (void)value;
    size_t before = held();
    for (int i = 0; i < 100; i++)
        CHECK_STATUS(fw_group_wait(group, 100 * FW_MICROSECOND), FW_TIMED_OUT);
    CHECK(held() < before + MIB / 4);
    return 0;
}

SCHEDULER_TEST(a_repeated_timed_wait_leaves_nothing_behind) {
    options.threads = 1;
    fw_pool *pool = create_pool(options), *other = create_pool(options);
    gate busy = {0};
    occupy(pool, 1, &busy);
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, NULL, NULL));
    for (int i = 0; i < 500; i++) CHECK_OK(fw_group_submit(group, ACTION(succeed, NULL)));
    CHECK_OK(finish(submit(other, poll_group, group)));
    open_gate(&busy);
    fw_group_release(group);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_OK(fw_pool_destroy(other));
}

/* --- Slabs --- */

static void keep_one_in_many(void *survivor) {
    enum { MANY = 100 };
    pledge made[MANY];
    for (int i = 0; i < MANY; i++) made[i] = make_pledge();
    for (int i = 1; i < MANY; i++) release_pledge(made[i]);
    *(pledge *)survivor = made[0];
}

static void *keep_one_and_exit(void *survivor) {
    keep_one_in_many(survivor);
    return NULL;
}

TEST(a_future_that_lives_long_does_not_keep_its_neighbours_memory) {
    enum { SURVIVORS = 2000, BY_OTHER_THREADS = 500 };
    static pledge survivors[SURVIVORS];
    size_t before = held();
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    size_t with_pool = held();
    for (int i = 0; i < BY_OTHER_THREADS; i++) {
        pthread_t thread;
        CHECK_EQUAL(pthread_create(&thread, NULL, keep_one_and_exit, &survivors[i]), 0);
        pthread_join(thread, NULL);
    }
    for (int i = BY_OTHER_THREADS; i < SURVIVORS; i++) keep_one_in_many(&survivors[i]);
    CHECK(held() < with_pool + MIB);
    CHECK_OK(fw_pool_destroy(pool));
    for (int i = 0; i < SURVIVORS; i++) release_pledge(survivors[i]);
    CHECK_EQUAL(held(), before);
}

TEST(futures_that_end_while_the_pool_sleeps_are_given_back) {
    static pledge made[ITEMS];
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    for (int i = 0; i < ITEMS; i++) made[i] = make_pledge();
    size_t peak = held();
    for (int i = 0; i < ITEMS; i++) release_pledge(made[i]);
    check_given_back(peak);
    CHECK_OK(fw_pool_destroy(pool));
}

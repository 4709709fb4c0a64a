/* Each scenario runs once for every N, with its Nth allocation or thread creation failing, and
 * again with every one from the Nth on failing. A call must report that and have no effect,
 * accepted tasks must finish, and nothing may be left over. */
#include "actions.h"
#include "process.h"
#include "tasks.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* --- The faults --- */

static atomic_int requests, first_to_fail, last_to_fail;
static atomic_int blocks, mappings, threads; /* held now */

static bool is_refused(void) {
    int number = ++requests;
    return number >= first_to_fail && number <= last_to_fail;
}

static void *counted(void *block) {
    blocks += block != NULL;
    return block;
}

WRAPPER(void *, malloc, size_t size) {
    return is_refused() ? NULL : counted(__real_malloc(size));
}

WRAPPER(void *, calloc, size_t count, size_t size) {
    return is_refused() ? NULL : counted(__real_calloc(count, size));
}

WRAPPER(void *, aligned_alloc, size_t alignment, size_t size) {
    return is_refused() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

WRAPPER(void *, realloc, void *block, size_t size) {
    if (is_refused()) return NULL;
    blocks += block == NULL;
    return __real_realloc(block, size);
}

WRAPPER(void, free, void *block) {
    blocks -= block != NULL;
    __real_free(block);
}

WRAPPER(void *, mmap, void *address, size_t size, int access, int flags, int file, off_t offset) {
    if (is_refused()) return MAP_FAILED;
    mappings++;
    return __real_mmap(address, size, access, flags, file, offset);
}

WRAPPER(int, munmap, void *address, size_t size) {
    mappings--;
    return __real_munmap(address, size);
}

WRAPPER(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
        void *(*routine)(void *), void *arg) {
    if (is_refused()) return EAGAIN;
    threads++;
    return __real_pthread_create(thread, attributes, routine, arg);
}

WRAPPER(int, pthread_join, pthread_t thread, void **result) {
    threads--;
    return __real_pthread_join(thread, result);
}

static bool has_failed(void) {
    return requests >= first_to_fail;
}

/* Whether the call worked. If it did not, it must blame a resource, and rightly. */
static bool worked(fw_status status) {
    if (status == FW_OK) return true;
    if (status != FW_NO_THREAD) CHECK_STATUS(status, FW_NO_MEMORY);
    CHECK(has_failed());
    return false;
}

static void with_every_fault(void (*scenario)(fw_pool_options), fw_pool_options options) {
    for (int lasts = 0; lasts <= 1; lasts++) {
        first_to_fail = 0;
        do {
            requests = 0;
            first_to_fail++;
            last_to_fail = lasts ? INT32_MAX : first_to_fail;
            scenario(options);
            CHECK_EQUAL(blocks, 0);
            CHECK_EQUAL(mappings, 0);
            CHECK_EQUAL(threads, 0);
        } while (has_failed());
        CHECK(first_to_fail > 1);
    }
}

/* The faults begin once the pool is there. */
static fw_pool *create_sound_pool(fw_pool_options options) {
    int last = atomic_exchange(&last_to_fail, 0);
    fw_pool *pool = create_pool(options);
    requests = 0;
    last_to_fail = last;
    return pool;
}

#define FAULT_TEST(name)                                      \
    static void name##_scenario(fw_pool_options options);     \
    POOL_TEST(name) {                                         \
        if (options.threads <= 2) /* more only repeat them */ \
            with_every_fault(name##_scenario, options);       \
    }                                                         \
    static void name##_scenario(fw_pool_options options)

/* --- Pools --- */

static void count_start(void *started, int worker) {
    (void)worker;
    ++*(atomic_int *)started;
}

static void count_exit(void *started, int worker) {
    (void)worker;
    --*(atomic_int *)started;
}

FAULT_TEST(creating_a_pool) {
    static const unsigned distances[4] = {0, 1, 1, 0};
    atomic_int started = 0;
    options.distances = distances;
    options.context = &started;
    options.on_thread_start = count_start;
    options.on_thread_exit = count_exit;
    fw_pool *pool;
    if (worked(fw_pool_create(&pool, &options))) CHECK_EQUAL(run_fib(pool, 10), 55);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(started, 0);
}

typedef struct tally {
    fw_pool *pool;
    atomic_int accepted, done;
} tally;

/* Enough to outgrow a queue's first ring. */
static void submit_many(void *a_tally) {
    enum { MANY = 300 };
    tally *self = a_tally;
    void *args[MANY];
    for (int i = 0; i < MANY; i++) {
        args[i] = &self->done;
        self->accepted += worked(fw_execute(self->pool, increment, &self->done));
    }
    size_t accepted;
    bool took_all = worked(fw_execute_batch(self->pool, increment, args, MANY, &accepted));
    CHECK(took_all == (accepted == MANY));
    self->accepted += (int)accepted;
}

FAULT_TEST(submitting_from_outside_and_inside) {
    tally work = {.pool = create_sound_pool(options)};
    submit_many(&work);
    worked(fw_execute(work.pool, submit_many, &work));
    CHECK_OK(fw_pool_destroy(work.pool));
    CHECK_EQUAL(work.done, work.accepted);
}

static void block_briefly(void *done) {
    fw_blocking_begin();
    increment(done);
    fw_blocking_end();
}

FAULT_TEST(resizing_and_blocking) {
    fw_pool *pool = create_sound_pool(options);
    atomic_int done = 0;
    worked(fw_pool_resize(pool, 3, 3));
    CHECK_OK(FW_RUN(pool, NULL, call, block_briefly, &done));
    CHECK_EQUAL(done, 1);
    CHECK_EQUAL(run_fib(pool, 12), 144);
    CHECK_OK(fw_pool_destroy(pool));
}

static void grow_on_demand(fw_pool_options options) {
    fw_pool *pool = create_sound_pool(options);
    gate a_gate = {0};
    int accepted = 0;
    for (int i = 0; i < 4; i++) accepted += worked(fw_execute(pool, wait_at_gate, &a_gate));
    open_gate(&a_gate);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(a_gate.arrived, accepted);
}

TEST(growing_on_demand) {
    with_every_fault(grow_on_demand, fw_cached_preset());
}

FAULT_TEST(sharing_a_pool) {
    fw_pool *named, *common;
    if (worked(fw_pool_acquire(&named, "named", &options))) CHECK_OK(fw_pool_release(named));
    if (worked(fw_default_pool(&common))) CHECK_EQUAL(run_fib(common, 5), 5);
    CHECK_OK(fw_default_pool_destroy());
}

/* --- Services --- */

/* An accepted action runs and is cleaned up; a refused one stays its caller's. */
static void check_probes(probe *probes, const bool *accepted, int count) {
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(probes[i].runs, accepted[i]);
        CHECK_EQUAL(probes[i].cleanups, accepted[i]);
    }
}

FAULT_TEST(futures) {
    fw_pool *pool = create_sound_pool(options);
    probe probes[2] = {0};
    bool accepted[2];
    fw_promise *promise = NULL;
    fw_future *inputs[3], *all = NULL, *any = NULL;
    size_t count = worked(fw_promise_create(&promise, inputs));
    count += accepted[0] =
        count > 0 && worked(fw_future_then(inputs[0], pool, &inputs[count], PROBE(&probes[0])));
    count += accepted[1] = worked(fw_submit(pool, &inputs[count], PROBE(&probes[1])));
    bool has_all = count > 0 && worked(fw_future_all_of(&all, inputs, count));
    bool has_any = count > 0 && worked(fw_future_any_of(&any, inputs, count));
    if (promise) CHECK_OK(fw_promise_complete(promise, NULL));
    fw_promise_release(promise);
    if (has_all) CHECK_OK(finish(all));
    if (has_any) CHECK_OK(finish(any));
    while (count > 0) CHECK_OK(finish(inputs[--count]));
    CHECK_OK(fw_pool_destroy(pool));
    check_probes(probes, accepted, 2);
}

FAULT_TEST(typed_futures_and_invocations) {
    fw_pool *pool = create_sound_pool(options);
    fw_future *futures[2];
    long value = 0;
    if (worked(FW_SUBMIT(pool, futures, fib, 10))) {
        CHECK_OK(FW_GET(futures[0], &value, fib, FW_FOREVER));
        CHECK_EQUAL(value, 55);
        fw_future_release(futures[0]);
    }
    for (int any = 0; any <= 1; any++) {
        probe probes[2] = {0};
        const fw_action actions[2] = {*PROBE(&probes[0]), *PROBE(&probes[1])};
        worked(any ? fw_invoke_any(pool, futures, actions, 2, NULL, FW_FOREVER)
                   : fw_invoke_all(pool, futures, actions, 2, FW_FOREVER));
        for (int i = 0; i < 2; i++) {
            CHECK_EQUAL(probes[i].cleanups, futures[i] != NULL);
            fw_future_release(futures[i]);
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

FAULT_TEST(groups) {
    fw_pool *pool = create_sound_pool(options);
    probe probes[2] = {0};
    bool accepted[2] = {false, false};
    fw_group *parent, *child;
    if (worked(fw_group_create(&parent, pool, NULL, NULL, NULL))) {
        accepted[0] = worked(fw_group_submit(parent, PROBE(&probes[0])));
        if (worked(fw_group_create(&child, pool, parent, NULL, NULL))) {
            accepted[1] = worked(fw_group_submit(child, PROBE(&probes[1])));
            fw_group_release(child);
        }
        CHECK_OK(fw_group_wait(parent, FW_FOREVER));
        fw_group_release(parent);
    }
    check_probes(probes, accepted, 2);
    CHECK_OK(fw_pool_destroy(pool));
}

FAULT_TEST(large_groups_and_graphs) {
    enum { TASKS = 70 }; /* past a slab, a page of pending futures and a group's first list */
    fw_pool *pool = create_sound_pool(options);
    atomic_int runs = 0;
    int accepted = 0;
    fw_group *group = NULL;
    pledge start = {0};
    if (worked(fw_group_create(&group, pool, NULL, NULL, NULL)) &&
        worked(fw_promise_create(&start.promise, &start.future))) {
        fw_future *twice[] = {start.future, start.future};
        for (int i = 0; i < TASKS; i++) {
            accepted += worked(fw_group_submit(group, ACTION(count_run, &runs)));
            accepted += worked(fw_future_then_all(twice, 2, pool, NULL, ACTION(count_run, &runs)));
        }
        CHECK_OK(fw_promise_complete(start.promise, NULL));
        CHECK_OK(fw_group_wait(group, FW_FOREVER));
    }
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(runs, accepted);
    fw_group_release(group);
    release_pledge(start);
}

FAULT_TEST(timers) {
    fw_pool *pool = create_sound_pool(options);
    probe once = {0}, repeated = {0};
    bool is_scheduled = worked(fw_schedule(pool, NULL, PROBE(&once), FW_MICROSECOND));
    bool repeats = worked(
        fw_schedule_every(pool, NULL, PROBE(&repeated), 0, 50 * FW_MICROSECOND, FW_FIXED_DELAY));
    if (repeats) await_at_least(&repeated.runs, 3);
    CHECK_OK(fw_pool_destroy(pool));
    check_probes(&once, &is_scheduled, 1);
    CHECK_EQUAL(repeated.cleanups, repeats);
}

enum { SOURCE_ITEMS = 20 };

static int fetch_items(void *a_tally, void *items, size_t most, size_t *count) {
    (void)items;
    tally *self = a_tally;
    *count = self->accepted < SOURCE_ITEMS ? most : 0;
    self->accepted += (int)*count;
    return 0;
}

static int process_item(void *a_tally, void *item) {
    (void)item;
    increment(&((tally *)a_tally)->done);
    return 0;
}

typedef struct wide_count {
    size_t count;
    char padding[FW_MAX_ACCUMULATOR];
} wide_count;

/* Slow enough for a helper to come. */
static void count_slowly(void *, size_t begin, size_t end, void *total) {
    sleep_for(100 * FW_MICROSECOND);
    ((wide_count *)total)->count += end - begin;
}

static void scan_slowly(void *, size_t begin, size_t end, void *total) {
    CHECK_EQUAL(((wide_count *)total)->count, begin);
    count_slowly(nullptr, begin, end, total);
}

static void add_wide_counts(void *, void *left, const void *right) {
    ((wide_count *)left)->count += ((const wide_count *)right)->count;
}

FAULT_TEST(reductions_and_scans) {
    const fw_reducer reducer = {sizeof(wide_count), count_slowly, add_wide_counts};
    const fw_scanner scanner = {sizeof(wide_count), count_slowly, add_wide_counts, scan_slowly};
    fw_pool *pool = create_sound_pool(options);
    for (size_t grain = FW_AUTO_GRAIN; grain <= 1; grain++) {
        wide_count total = {};
        if (worked(fw_reduce(pool, 0, 4, grain, &reducer, nullptr, &total)))
            CHECK_EQUAL(total.count, 4);
    }
    wide_count total = {};
    if (worked(fw_scan(pool, 0, 4, &scanner, nullptr, &total))) CHECK_EQUAL(total.count, 4);
    CHECK_OK(fw_pool_destroy(pool));
}

FAULT_TEST(loops) {
    tally work = {.pool = create_sound_pool(options)};
    fw_loop *loop;
    bool runs = worked(fw_loop_start(&loop, work.pool,
                                     &(fw_loop_options){.item_size = 1,
                                                        .batch_size = SOURCE_ITEMS / 2,
                                                        .chunk_count = 2,
                                                        .context = &work,
                                                        .fetch = fetch_items,
                                                        .process = process_item}));
    if (runs) {
        CHECK_OK(fw_loop_stop(loop, FW_DRAIN_SOURCE));
        CHECK_OK(fw_loop_destroy(loop));
    }
    CHECK_EQUAL(work.done, runs ? SOURCE_ITEMS : 0);
    CHECK_OK(fw_pool_destroy(work.pool));
}

static void fill_and_empty(fw_pool_options options) {
    enum { ITEMS = 40 };
    fw_latch *latch;
    if (worked(fw_latch_create(&latch, 1))) fw_latch_destroy(latch);
    fw_queue *queue;
    if (!worked(fw_queue_create(&queue, options.queue, sizeof(int), ITEMS))) return;
    int held = 0, items[ITEMS];
    for (int tried = 0; tried < ITEMS; tried++)
        held += worked(fw_queue_put(queue, &held, FW_NO_WAIT));
    CHECK_EQUAL(fw_queue_drain(queue, items, ITEMS), held);
    for (int i = 0; i < held; i++) CHECK_EQUAL(items[i], i);
    fw_queue_destroy(queue);
}

TEST(queues_and_latches) {
    for (fw_queue_kind kind = FW_LINKED_QUEUE; kind <= FW_TRANSFER_QUEUE; kind++)
        if (kind != FW_SYNCHRONOUS_QUEUE)
            with_every_fault(fill_and_empty, (fw_pool_options){.queue = kind});
}

static void use_scratch(fw_pool_options) {
    fw_scratch *scratch;
    if (!worked(fw_scratch_create(&scratch, &(fw_scratch_type){.size = 1}, NULL))) return;
    worked(fw_scratch_get(scratch) ? FW_OK : FW_NO_MEMORY);
    fw_scratch_destroy(scratch);
}

TEST(using_scratch) {
    with_every_fault(use_scratch, (fw_pool_options){});
}

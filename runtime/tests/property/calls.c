/* The random calls. Each notes in its cells what its answers oblige the runtime to do. */
#include "property.h"

enum { MOST_HANDLES = 8, LARGEST_BATCH = 512 };

static bool is_accepted(fw_status status) {
    if (status != FW_OK && status != FW_REJECTED && status != FW_TIMED_OUT)
        CHECK_STATUS(status, FW_SHUT_DOWN);
    return status == FW_OK;
}

/* Small and large counts are about equally likely. */
static uint32_t choose_count(caller *self, uint32_t most) {
    uint32_t limit = UINT32_C(1) << below(&self->dice, LARGEST_CALL_BITS + 1);
    if (limit > most) limit = most;
    return 1 + below(&self->dice, limit < self->cells_left ? limit : self->cells_left);
}

static cell *take_cells(caller *self, uint32_t count) {
    self->cells_left -= count;
    return (self->cells += count) - count;
}

static void expect(cell *cells, size_t count, expectation runs) {
    for (size_t i = 0; i < count; i++) cells[i].expected_runs = (unsigned char)runs;
}

/* --- Fork and join --- */

static tree plant(caller *self, bool may_submit) {
    uint32_t size = choose_count(self, UINT32_MAX);
    return (tree){roll(&self->dice), take_cells(self, size), size,
                  may_submit && !self->may_drop && one_in(&self->dice, 2)};
}

static void run_tree(caller *self) {
    tree root = plant(self, true);
    uint64_t hash = 0;
    fw_status status = FW_RUN(self->pool, &hash, grow, root);
    if ((status == FW_CANCELLED && self->may_drop) || !is_accepted(status)) return;
    CHECK(hash == grow_serially(root));
    expect(root.cells, root.size, ONCE);
}

/* Trees do not poll for a stop, so one that has started finishes. */
static void submit_tree(caller *self) {
    bool cancels = one_in(&self->dice, 3);
    tree root = plant(self, !cancels);
    fw_future *future;
    if (!is_accepted(FW_SUBMIT(self->pool, &future, grow, root))) return;
    bool is_cancelled = cancels && fw_future_cancel(future) == FW_OK;
    uint64_t hash = 0;
    fw_status outcome = FW_GET(future, &hash, grow, FW_FOREVER);
    fw_future_release(future);
    if (is_cancelled || !self->may_drop) CHECK_STATUS(outcome, is_cancelled ? FW_CANCELLED : FW_OK);
    if (outcome == FW_OK) CHECK(hash == grow_serially(root));
    if (outcome == FW_OK || (outcome == FW_CANCELLED && root.cells->witness))
        expect(root.cells, root.size, ONCE);
}

/* A polynomial in the indices: combining is associative, and does not commute. */
typedef struct digest {
    uint64_t value, scale;
} digest;

static void combine(void *cells, void *left, const void *right) {
    (void)cells;
    digest *earlier = left;
    const digest *later = right;
    *earlier =
        (digest){earlier->value * later->scale + later->value, earlier->scale * later->scale};
}

static void fold(void *cells, size_t begin, size_t end, void *accumulator) {
    for (size_t i = begin; i < end; i++) {
        if (cells) note_run((cell *)cells + i);
        combine(cells, accumulator, &(digest){i, 1000003});
    }
}

static void reduce(caller *self) {
    static const fw_reducer reducer = {sizeof(digest), fold, combine};
    uint32_t count = choose_count(self, UINT32_MAX);
    cell *cells = take_cells(self, count);
    digest actual = {0, 1}, expected = {0, 1};
    size_t grain = count % 2 ? 1 : FW_AUTO_GRAIN;
    fw_status status = fw_reduce(self->pool, 0, count, grain, &reducer, cells, &actual);
    if ((status == FW_CANCELLED && self->may_drop) || !is_accepted(status)) return;
    fold(NULL, 0, count, &expected);
    CHECK(actual.value == expected.value);
    expect(cells, count, ONCE);
}

/* --- Plain submissions --- */

static void run_cell(void *own) {
    note_run(own);
}

static void execute_batch(caller *self) {
    void *args[LARGEST_BATCH];
    uint32_t count = choose_count(self, LARGEST_BATCH);
    cell *cells = take_cells(self, count);
    for (uint32_t i = 0; i < count; i++) args[i] = &cells[i];
    size_t accepted;
    bool took_all = is_accepted(fw_execute_batch(self->pool, run_cell, args, count, &accepted));
    CHECK(took_all == (accepted == count));
    expect(cells, accepted, self->may_drop ? AT_MOST_ONCE : ONCE);
}

/* From a worker, whose own queue the others must steal from. */
FW_VOID_TASK(execute_each, (cell *, cells), (uint32_t, count), (expectation, runs)) {
    for (uint32_t i = 0; i < count; i++)
        if (is_accepted(fw_execute(fw_current_pool(), run_cell, &cells[i])))
            expect(&cells[i], 1, runs);
}

static void execute_inside(caller *self) {
    uint32_t count = choose_count(self, LARGEST_BATCH);
    fw_status status = FW_RUN(self->pool, NULL, execute_each, take_cells(self, count), count,
                              self->may_drop ? AT_MOST_ONCE : ONCE);
    CHECK((status == FW_CANCELLED && self->may_drop) || status == FW_OK || status == FW_SHUT_DOWN);
}

/* --- Futures, timers and groups --- */

static int run_action(void *own, void **value) {
    note_run(own);
    *value = own;
    return 0;
}

static void clean_up(void *own) {
    atomic_fetch_add_explicit(&((cell *)own)->cleanups, 1, memory_order_relaxed);
}

static fw_action action_for(caller *self, cell *own) {
    return (fw_action){run_action, own, clean_up, (int)below(&self->dice, 3)};
}

static fw_status start_future(caller *self, fw_future **future, cell *own, fw_future *input) {
    fw_action action = action_for(self, own);
    uint32_t way = below(&self->dice, 8);
    if (way == 0) return fw_schedule(self->pool, future, &action, below(&self->dice, 100000));
    if (way < 4 && input)
        return fw_future_after(input, way == 1 ? NULL : self->pool, future, &action);
    return fw_submit(self->pool, future, &action);
}

static void settle(caller *self, fw_future *future, cell *own, bool is_cancelled) {
    void *value;
    fw_status outcome = fw_future_get(future, &value, FW_NO_WAIT);
    fw_future_release(future);
    if (is_cancelled || !self->may_drop) CHECK_STATUS(outcome, is_cancelled ? FW_CANCELLED : FW_OK);
    if (outcome == FW_OK) CHECK(value == own && own->witness);
    CHECK_EQUAL(own->cleanups, 1);
    own->expected_cleanups = 1;
    bool has_run = outcome == FW_OK || (outcome == FW_CANCELLED && own->witness);
    expect(own, 1, has_run ? ONCE : NEVER);
}

static void use_futures(caller *self) {
    fw_future *futures[MOST_HANDLES], *all;
    cell *cells[MOST_HANDLES];
    bool is_cancelled[MOST_HANDLES];
    uint32_t count = 0;
    for (uint32_t tries = choose_count(self, MOST_HANDLES); tries > 0; tries--) {
        fw_future *input = count > 0 ? futures[below(&self->dice, count)] : NULL;
        cells[count] = take_cells(self, 1);
        count += is_accepted(start_future(self, &futures[count], cells[count], input));
    }
    if (count == 0) return;
    CHECK_OK(fw_future_all_of(&all, futures, count));
    for (uint32_t i = 0; i < count; i++)
        is_cancelled[i] = one_in(&self->dice, 4) && fw_future_cancel(futures[i]) == FW_OK;
    fw_future_get(all, NULL, FW_FOREVER);
    fw_future_release(all);
    for (uint32_t i = 0; i < count; i++) settle(self, futures[i], cells[i], is_cancelled[i]);
}

static void count_completion(void *completions, fw_status outcome, int error) {
    (void)outcome, (void)error;
    increment(completions);
}

static void use_groups(caller *self) {
    fw_group *parent, *child;
    atomic_int completions = 0;
    uint32_t count = choose_count(self, 4 * MOST_HANDLES);
    cell *cells = take_cells(self, count);
    CHECK_OK(fw_group_create(&parent, self->pool, NULL, count_completion, &completions));
    CHECK_OK(fw_group_create(&child, self->pool, parent, count_completion, &completions));
    for (uint32_t i = 0; i < count; i++) {
        fw_action action = action_for(self, &cells[i]);
        cells[i].expected_cleanups = is_accepted(fw_group_submit(i % 2 ? parent : child, &action));
    }
    fw_group_release(child);
    bool is_cancelled = one_in(&self->dice, 4) && fw_group_cancel(parent) == FW_OK;
    fw_status outcome = fw_group_wait(parent, FW_FOREVER);
    fw_group_release(parent);
    if (is_cancelled || !self->may_drop) CHECK_STATUS(outcome, is_cancelled ? FW_CANCELLED : FW_OK);
    CHECK_EQUAL(completions, 2);
    for (cell *own = cells; own < cells + count; own++) {
        CHECK_EQUAL(own->cleanups, own->expected_cleanups);
        if (own->expected_cleanups && (outcome == FW_OK || own->witness)) expect(own, 1, ONCE);
    }
}

/* --- The pool itself --- */

static void manage(caller *self) {
    take_cells(self, 1);
    int threads = 1 + (int)below(&self->dice, 4);
    int growth = self->options->max_threads - self->options->threads;
    if (one_in(&self->dice, 2)) CHECK_OK(fw_pool_resize(self->pool, threads, threads + growth));
    fw_status status = fw_pool_wait_idle(self->pool, below(&self->dice, 100000));
    CHECK(status == FW_OK || status == FW_TIMED_OUT);
    fw_counts counts = counts_of(self->pool);
    CHECK(counts.threads <= counts.peak_threads);
}

void make_random_call(caller *self) {
    static void (*const calls[])(caller *) = {
        run_tree,      run_tree,       run_tree,    submit_tree, reduce, execute_batch,
        execute_batch, execute_inside, use_futures, use_groups,  manage};
    calls[below(&self->dice, sizeof calls / sizeof *calls)](self);
}

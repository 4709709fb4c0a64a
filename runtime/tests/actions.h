/* Actions that the tests of futures, groups and timers share. */
#ifndef FW_TESTS_ACTIONS_H
#define FW_TESTS_ACTIONS_H

#include "check.h"

/* Tells its action what to do, and records what became of it. */
typedef struct probe {
    gate *gate;       /* wait here first, if set */
    bool awaits_stop; /* then wait for a stop request */
    int error;        /* then return this; the value is the probe itself */
    atomic_int runs, ends, cleanups;
} probe;

/* Blocks in one of the library's waits until the calling task is asked to stop. */
static inline void await_stop(void) {
    fw_latch *never;
    CHECK_OK(fw_latch_create(&never, 1));
    CHECK_STATUS(fw_latch_wait(never, FW_FOREVER), FW_STOPPED);
    CHECK(fw_stop_requested());
    fw_latch_destroy(never);
}

static inline int run_probe(void *arg, void **value) {
    probe *self = arg;
    increment(&self->runs);
    if (self->gate) wait_at_gate(self->gate);
    if (self->awaits_stop) await_stop();
    *value = self;
    increment(&self->ends);
    return self->error;
}

static inline void clean_up_probe(void *arg) {
    increment(&((probe *)arg)->cleanups);
}

#define PROBE(a_probe) (&(fw_action){run_probe, a_probe, clean_up_probe, 0})

#define CHECK_PROBE(a_probe, expected_runs) \
    (CHECK_EQUAL((a_probe).runs, expected_runs), CHECK_EQUAL((a_probe).cleanups, 1))

static inline fw_future *submit_probe(fw_pool *pool, probe *a_probe) {
    fw_future *future;
    CHECK_OK(fw_submit(pool, &future, PROBE(a_probe)));
    return future;
}

static inline int succeed(void *arg, void **value) {
    (void)arg, (void)value;
    return 0;
}

static inline int count_run(void *counter, void **value) {
    (void)value;
    increment(counter);
    return 0;
}

#define ACTION(a_function, an_arg) (&(fw_action){.function = (a_function), .arg = (an_arg)})

static inline fw_future *submit(fw_pool *pool, fw_callable *function, void *arg) {
    fw_future *future;
    CHECK_OK(fw_submit(pool, &future, ACTION(function, arg)));
    return future;
}

static inline fw_latch *create_latch(size_t count) {
    fw_latch *latch;
    CHECK_OK(fw_latch_create(&latch, count));
    return latch;
}

typedef struct pledge {
    fw_promise *promise;
    fw_future *future;
} pledge;

static inline pledge make_pledge(void) {
    pledge made;
    CHECK_OK(fw_promise_create(&made.promise, &made.future));
    return made;
}

static inline void release_pledge(pledge made) {
    fw_promise_release(made.promise);
    fw_future_release(made.future);
}

/* Longer than any test may take. */
#define AN_HOUR (3600 * FW_SECOND)

/* Waits for the outcome, and releases the future. */
static inline fw_status finish(fw_future *future) {
    fw_status outcome = fw_future_get(future, NULL, FW_FOREVER);
    fw_future_release(future);
    return outcome;
}

/* Returns once `threads` workers wait at the gate, so that whatever comes next stays queued. */
static inline void occupy(fw_pool *pool, int threads, gate *a_gate) {
    for (int i = 0; i < threads; i++) {
        CHECK_OK(fw_execute(pool, wait_at_gate, a_gate));
        await_at_least(&a_gate->arrived, i + 1);
    }
}

/* Waits at the first of two gates as a blocked task, and at the second as a running one. */
static inline void block_and_come_back(void *gates) {
    fw_blocking_begin();
    wait_at_gate(gates);
    fw_blocking_end();
    wait_at_gate((gate *)gates + 1);
}

/* What reached a pool's on_error. */
typedef struct reports {
    atomic_int count, sum;
} reports;

static inline void note_report(void *context, int error) {
    reports *seen = context;
    atomic_fetch_add(&seen->sum, error);
    increment(&seen->count);
}

static inline fw_pool *create_reporting_pool(fw_pool_options options, reports *seen) {
    options.on_error = note_report;
    options.context = seen;
    return create_pool(options);
}

#endif

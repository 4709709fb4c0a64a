/* Every way in which a task can wait for other tasks, behind one signature. */
#ifndef FW_TESTS_WAITS_H
#define FW_TESTS_WAITS_H

#include "actions.h"
#include "tasks.h"

typedef struct subtask {
    fw_pool *pool;
    fw_function *function;
    void *arg;
} subtask;

/* Has the pool run the subtask twice, and waits for both. If a wait fails, it cancels them, waits
 * until they are over, and returns that failure. */
typedef fw_status way_to_wait(subtask *self);

static inline int run_subtask(void *a_subtask, void **value) {
    (void)value;
    subtask *self = a_subtask;
    self->function(self->arg);
    return 0;
}

/* Out of the runtime's sight, since its waits would fail again. */
static inline fw_status end_futures(fw_status status, fw_future **futures, int count) {
    for (int i = count; status != FW_OK && i-- > 0;) fw_future_cancel(futures[i]);
    for (int i = 0; i < count; i++) {
        while (status != FW_OK && !fw_future_poll(futures[i])) sleep_for(50 * FW_MICROSECOND);
        CHECK(fw_future_poll(futures[i]));
        fw_future_release(futures[i]);
    }
    return status;
}

static inline void submit_both(subtask *self, fw_future **futures) {
    for (int i = 0; i < 2; i++) futures[i] = submit(self->pool, run_subtask, self);
}

static inline fw_status get_each(fw_future **futures, int count, fw_duration timeout) {
    fw_status status = FW_OK;
    for (int i = 0; i < count && status == FW_OK; i++)
        status = fw_future_get(futures[i], NULL, timeout);
    return end_futures(status, futures, count);
}

static inline fw_status by_get(subtask *self) {
    fw_future *futures[2];
    submit_both(self, futures);
    return get_each(futures, 2, FW_FOREVER);
}

static inline fw_status by_timed_get(subtask *self) {
    fw_future *futures[2];
    submit_both(self, futures);
    return get_each(futures, 2, AN_HOUR);
}

static inline fw_status by_all_of(subtask *self) {
    fw_future *futures[3];
    submit_both(self, futures + 1);
    CHECK_OK(fw_future_all_of(futures, futures + 1, 2));
    return get_each(futures, 3, FW_FOREVER);
}

static inline fw_status by_any_of(subtask *self) {
    fw_future *futures[3];
    submit_both(self, futures + 1);
    CHECK_OK(fw_future_any_of(futures, futures + 1, 2));
    return get_each(futures, 3, FW_FOREVER);
}

static inline fw_status by_then(subtask *self) {
    fw_future *futures[2] = {NULL, submit(self->pool, run_subtask, self)};
    CHECK_OK(fw_future_then(futures[1], self->pool, futures, ACTION(run_subtask, self)));
    return get_each(futures, 2, FW_FOREVER);
}

static inline fw_status by_timer(subtask *self) {
    fw_future *futures[2];
    for (int i = 0; i < 2; i++)
        CHECK_OK(fw_schedule(self->pool, &futures[i], ACTION(run_subtask, self),
                             (i + 1) * 100 * FW_MICROSECOND));
    return get_each(futures, 2, FW_FOREVER);
}

static inline fw_status by_invoke_all(subtask *self) {
    fw_future *futures[2];
    fw_action both[2] = {*ACTION(run_subtask, self), *ACTION(run_subtask, self)};
    return end_futures(fw_invoke_all(self->pool, futures, both, 2, FW_FOREVER), futures, 2);
}

static inline int run_subtask_and_fail(void *a_subtask, void **value) {
    return run_subtask(a_subtask, value) + 1;
}

/* Both fail, or the first would cancel the second. */
static inline fw_status by_invoke_any(subtask *self) {
    fw_future *futures[2];
    fw_action both[2] = {*ACTION(run_subtask_and_fail, self), *ACTION(run_subtask_and_fail, self)};
    fw_status status = fw_invoke_any(self->pool, futures, both, 2, NULL, FW_FOREVER);
    for (int i = 0; i < 2; i++) fw_future_error(futures[i]);
    return end_futures(status == FW_FAILED ? FW_OK : status, futures, 2);
}

/* A group cannot take its tasks back, so after a failed wait they end later, without running. */
static inline fw_status by_groups(subtask *self) {
    fw_group *parent, *child;
    CHECK_OK(fw_group_create(&parent, self->pool, NULL, NULL, NULL));
    CHECK_OK(fw_group_create(&child, self->pool, parent, NULL, NULL));
    CHECK_OK(fw_group_submit(parent, ACTION(run_subtask, self)));
    CHECK_OK(fw_group_submit(child, ACTION(run_subtask, self)));
    fw_group_release(child);
    fw_status status = fw_group_wait(parent, FW_FOREVER);
    if (status != FW_OK) fw_group_cancel(parent);
    while (status == FW_STOPPED && fw_group_wait(parent, FW_NO_WAIT) == FW_TIMED_OUT) {
        fw_blocking_begin();
        sleep_for(50 * FW_MICROSECOND);
        fw_blocking_end();
    }
    fw_group_release(parent);
    return status;
}

FW_VOID_TASK(fork_and_call, (subtask *, self)) {
    FW_HANDLE(call) forked;
    FW_FORK(forked, call, self->function, self->arg);
    FW_CALL(call, self->function, self->arg);
    FW_JOIN(forked, call);
}

static inline fw_status by_join(subtask *self) {
    return FW_RUN(self->pool, NULL, fork_and_call, self);
}

static inline void run_subtask_range(void *a_subtask, size_t begin, size_t end) {
    for (; begin < end; begin++) run_subtask(a_subtask, NULL);
}

static inline fw_status by_loop(subtask *self) {
    return fw_for(self->pool, 0, 2, 1, run_subtask_range, self);
}

static inline fw_status by_shared_loop(subtask *self) {
    return fw_for(self->pool, 0, 2, FW_AUTO_GRAIN, run_subtask_range, self);
}

typedef struct way {
    const char *name;
    way_to_wait *wait;
    bool queues; /* its subtasks are submissions, and not forks */
} way;

/* The timed get is left out: it runs nothing, so its promises are weaker. */
static const way ways[] = {{"get", by_get, true},
                           {"all-of", by_all_of, true},
                           {"any-of", by_any_of, true},
                           {"then", by_then, true},
                           {"timer", by_timer, true},
                           {"invoke-all", by_invoke_all, true},
                           {"invoke-any", by_invoke_any, true},
                           {"groups", by_groups, true},
                           {"join", by_join, false},
                           {"loop", by_loop, false},
                           {"shared loop", by_shared_loop, false}};
enum { WAYS = sizeof ways / sizeof *ways };

#define FOR_EACH_WAY(each) \
    for (const way *(each) = ways; (each) < ways + WAYS && (begin_case((each)->name), 1); (each)++)

#endif

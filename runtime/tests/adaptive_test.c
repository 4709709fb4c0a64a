/* Shapes in which turning forks into calls could hide work. Their leaves sleep, so the other worker
 * gets its share on any machine if it can see them at all. */
#include "tasks.h"

enum { LEAVES = 200 };

typedef struct shape {
    bool is_slow, is_wide, forks_the_spine;
    int owner;
    atomic_int elsewhere; /* slow leaves that the other worker ran */
} shape;

FW_VOID_TASK(leaf, (shape *, self)) {
    if (!self->is_slow) return;
    sleep_for(100 * FW_MICROSECOND);
    if (fw_worker_index() != self->owner) increment(&self->elsewhere);
}

FW_VOID_TASK(grow, (shape *, self), (int, leaves)) {
    if (leaves == 0) return;
    if (self->is_wide) {
        FW_HANDLE(leaf) handle;
        for (int i = 0; i < leaves; i++) FW_FORK(handle, leaf, self);
        FW_JOIN_ALL();
    } else if (self->forks_the_spine) {
        FW_HANDLE(grow) spine;
        FW_FORK(spine, grow, self, leaves - 1);
        FW_CALL(leaf, self);
        FW_JOIN(spine, grow);
    } else {
        FW_HANDLE(leaf) tooth;
        FW_FORK(tooth, leaf, self);
        FW_CALL(grow, self, leaves - 1);
        FW_JOIN(tooth, leaf);
    }
}

/* Below pending forks, and after its tasks have been tiny many times. */
FW_VOID_TASK(grow_when_warm, (shape *, self)) {
    FW_HANDLE(fib) spare;
    for (int i = 0; i < 8; i++) FW_FORK(spare, fib, 2);
    self->owner = fw_worker_index();
    for (int run = 0; run <= 500; run++) {
        self->is_slow = run == 500;
        FW_HANDLE(grow) whole;
        FW_FORK(whole, grow, self, self->is_slow ? LEAVES : run % 3);
        FW_JOIN(whole, grow);
    }
    FW_JOIN_ALL();
}

TEST(a_warm_task_that_turns_slow_still_spreads) {
    fw_pool *pool = create_pool((fw_pool_options){.scheduler = FW_ADAPTIVE, .threads = 2});
    for (int kind = 0; kind < 3; kind++) {
        shape state = {.is_wide = kind == 0, .forks_the_spine = kind == 1};
        for (int run = 0; run < 5; run++) CHECK_OK(FW_RUN(pool, NULL, grow_when_warm, &state));
        CHECK(state.elsewhere > 5 * LEAVES / 8);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

FW_VOID_TASK(sleep_tree, (int, depth)) {
    if (depth == 0) {
        sleep_for(10 * FW_MICROSECOND);
        return;
    }
    FW_HANDLE(sleep_tree) left;
    FW_FORK(left, sleep_tree, depth - 1);
    FW_CALL(sleep_tree, depth - 1);
    FW_JOIN(left, sleep_tree);
}

FW_VOID_TASK(meeting, (int, depth), (atomic_int *, arrived), (int, everyone)) {
    if (depth == 0) {
        if (!arrived) return;
        increment(arrived);
        await_at_least(arrived, everyone);
        return;
    }
    FW_HANDLE(meeting) left;
    FW_FORK(left, meeting, depth - 1, arrived, everyone);
    FW_CALL(meeting, depth - 1, arrived, everyone);
    FW_JOIN(left, meeting);
}

static void note_wakefulness(void *context, int worker, fw_activity activity) {
    atomic_store(&((atomic_int *)context)[worker], activity != FW_ASLEEP);
}

/* It ends only if every leaf has a worker to itself. With as many workers again, some always sleep.
 */
TEST(a_task_that_was_tiny_in_earlier_runs_reaches_every_sleeper) {
    enum { DEPTH = 5, THREADS = 2 << DEPTH };
    static atomic_int is_awake[2 * THREADS]; /* and as many spares */
    fw_pool *pool = create_pool((fw_pool_options){.scheduler = FW_ADAPTIVE,
                                                  .threads = THREADS,
                                                  .max_spares = THREADS,
                                                  .context = is_awake,
                                                  .on_activity = note_wakefulness});
    for (int round = 0; round < 5; round++) {
        for (int run = 0; run < 10; run++) CHECK_OK(FW_RUN(pool, NULL, meeting, 10, NULL, 0));
        for (int i = 0; i < THREADS; i++)
            while (is_awake[i]) sleep_for(100 * FW_MICROSECOND);
        atomic_int arrived = 0;
        CHECK_OK(FW_RUN(pool, NULL, meeting, DEPTH, &arrived, 1 << DEPTH));
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(slow_tasks_are_all_recorded) {
    fw_pool *pool = create_pool(
        (fw_pool_options){.scheduler = FW_ADAPTIVE, .threads = 2, .count_forks = FW_ON});
    CHECK_OK(FW_RUN(pool, NULL, sleep_tree, 9));
    CHECK_EQUAL(counts_of(pool).forks_recorded, 511);
    CHECK_OK(fw_pool_destroy(pool));
}

#if defined(__OPTIMIZE__) && SLOWDOWN == 1 /* or else no task is tiny */
TEST(tiny_tasks_become_calls) {
    enum { FORKS = 1346268, TRIES = 20 };
    fw_pool *pool = create_pool(
        (fw_pool_options){.scheduler = FW_ADAPTIVE, .threads = 1, .count_forks = FW_ON});
    uint64_t recorded = FORKS;
    for (int try = 0; try < TRIES && recorded > FORKS / 10; try++) {
        uint64_t before = counts_of(pool).forks_recorded;
        CHECK_EQUAL(run_fib(pool, 30), 832040);
        recorded = counts_of(pool).forks_recorded - before;
    }
    CHECK(recorded <= FORKS / 10);
    CHECK_OK(fw_pool_destroy(pool));
}
#endif

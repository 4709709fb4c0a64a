/* Parallel loops: shares, seats that are lent unseen, and the watchdog. */
#include "scenarios/pools.h"

#include "pool/loop_job.h"
#include "pool/service.h"

enum { MOST_INDICES = 5 };

static fw_pool *pool;

typedef struct sweep {
    size_t count;
    parcel parcels[MOST_INDICES];
    void (*at_index)(struct sweep *self, size_t index); /* optional */
    gate meeting;
} sweep;

static void visit(void *a_sweep, size_t begin, size_t end) {
    sweep *self = a_sweep;
    CHECK(begin < end && end <= self->count);
    for (size_t index = begin; index < end; index++) {
        parcel_receive(&self->parcels[index]);
        if (self->at_index) self->at_index(self, index);
    }
}

/* A guess that makes the loop hidden, offered or urgent. */
static fw_duration any_guess() {
    static const fw_duration guesses[] = {10, 5 * FW_MICROSECOND, FW_MILLISECOND, FW_UNKNOWN_WORK};
    return guesses[model_choose(4)];
}

static fw_status run_job(void *job) {
    return fw_loop_job_run(job);
}

static fw_status run(sweep *self, fw_duration guess) {
    for (size_t index = 0; index < self->count; index++) parcel_send(&self->parcels[index]);
    fw_loop_job job = {{visit, nullptr, self}, 0, self->count, false, guess};
    fw_status status = fw_pool_call_here(pool, nullptr, true, run_job, &job);
    if (status == FW_OK) check_delivered(self->parcels, MOST_INDICES);
    return status;
}

static fw_status run_any() {
    sweep self = {.count = 2 + model_choose(MOST_INDICES - 1)};
    return run(&self, any_guess());
}

static void start(int threads, int spares) {
    fw_scheduler scheduler = model_choose(2) ? FW_STEAL : FW_CHASE_LEV;
    CHECK_OK(fw_pool_create(
        &pool,
        &(fw_pool_options){.scheduler = scheduler, .threads = threads, .max_spares = spares}));
}

/* A helper that is late for one loop meets the shares of the next. */
SCENARIO(loops_back_to_back, 4000) {
    start(2 + (int)model_choose(2), 0);
    CHECK_OK(run(&(sweep){.count = MOST_INDICES}, FW_MILLISECOND));
    for (int round = 0; round < 2; round++) CHECK_OK(run_any());
    fw_pool_destroy(pool);
}

static void await_the_last(sweep *self, size_t index) {
    if (index + 1 == self->count) gate_add(&self->meeting);
    if (index == 0) gate_await(&self->meeting, 1);
}

/* Whatever the guess, and though the pool does not hear of the blocking. */
SCENARIO(loops_leave_a_blocked_owner, 2000) {
    start(2, FW_NONE);
    if (model_choose(2)) CHECK_OK(run_any());
    CHECK_OK(run(&(sweep){.count = 3, .at_index = await_the_last}, any_guess()));
    fw_pool_destroy(pool);
}

static void run_inner(sweep *, size_t) {
    for (int round = 0; round < 2; round++) CHECK_OK(run(&(sweep){.count = 2}, any_guess()));
}

SCENARIO(loops_nest, 1500) {
    start(2 + (int)model_choose(2), 1);
    CHECK_OK(run(&(sweep){.count = 2, .at_index = run_inner}, FW_MILLISECOND));
    fw_pool_destroy(pool);
}

static int ended;

static void *loop_until_refused(void *) {
    for (int round = 0; round < 3 && run(&(sweep){.count = 2}, 10) == FW_OK; round++) continue;
    return nullptr;
}

static void note_end(sweep *, size_t index) {
    if (index == 0) ended++;
}

static void *loop_and_note(void *) {
    for (int round = 0; round < 3; round++) run(&(sweep){.count = 1, .at_index = note_end}, 10);
    return nullptr;
}

/* Callers share offered seats, and a job needs one of them back. A loop that ran after termination
 * would race with the read of `ended`. */
SCENARIO(loops_borrow_unseen, 3000) {
    start(1 + (int)model_choose(2), 0);
    fw_thread callers[] = {spawn(loop_until_refused, nullptr), spawn(loop_and_note, nullptr)};
    parcel job = {};
    CHECK_OK(fw_execute(pool, parcel_receive, parcel_send(&job)));
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_OK(fw_pool_await_termination(pool, FW_FOREVER));
    int ended_by_then = ended;
    check_delivered(&job, 1);
    for (int i = 0; i < 2; i++) fw_thread_join(callers[i]);
    CHECK(ended == ended_by_then);
    fw_pool_destroy(pool);
}

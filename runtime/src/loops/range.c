#include "loops/range.h"

#include "loops/history.h"

#include <forkwise/task.h>

#include <stdlib.h>

/* --- Halving --- */

typedef struct tree {
    fw_range_loop *loop;
    size_t grain;
    const fw_accumulators *accumulators;
} tree;

static void run_leaf(const tree *self, size_t begin, size_t end, void *accumulator) {
    void *local = NULL;
    if (self->accumulators)
        fw_accumulator_fold(self->accumulators, begin, end, accumulator);
    else
        fw_loop_body_call(&self->loop->job.body, begin, end, &local);
}

FW_VOID_TASK(halve, (const tree *, self), (size_t, begin), (size_t, end), (void *, accumulator)) {
    if (fw_range_is_cut(self->loop)) return;
    if (end - begin <= self->grain) {
        run_leaf(self, begin, end, accumulator);
        return;
    }
    const fw_accumulators *kind = self->accumulators;
    unsigned char room[kind ? fw_accumulator_room(kind) : 1];
    void *later = kind ? fw_accumulator_create(kind, room, kind->identity) : NULL;
    if (kind && !later) {
        fw_store(&self->loop->status, FW_NO_MEMORY, FW_RELAXED);
        return;
    }
    size_t middle = begin + (end - begin) / 2;
    FW_HANDLE(halve) right;
    FW_FORK(right, halve, self, middle, end, later);
    FW_CALL(halve, self, begin, middle, accumulator);
    FW_JOIN(right, halve);
    if (!kind) return;
    fw_accumulator_combine(kind, accumulator, later);
    fw_accumulator_destroy(kind, later);
}

fw_status fw_range_halve(fw_range_loop *loop, size_t grain, const fw_accumulators *accumulators,
                         void *result) {
    tree self = {loop, grain, accumulators};
    fw_status status = FW_RUN_STOPPABLE(loop->pool, loop->stop, NULL, halve, &self, loop->job.begin,
                                        loop->job.end, result);
    return status == FW_OK ? fw_load(&loop->status, FW_RELAXED) : status;
}

/* --- Sharing --- */

/* For a loop that gets no workshare. */
enum { LEAVES_FOR_EACH_THREAD = 16 };

/* With a second pass, two threads gain a third of the time rather than half, and pay twice. */
enum { TWO_PASS_DISCOUNT = 4 };

fw_status fw_range_share(void *a_range_loop) {
    fw_range_loop *loop = a_range_loop;
    size_t count = loop->job.end - loop->job.begin;
    fw_history history = fw_history_of(loop->function, count);
    fw_loop_job *job = &loop->job;
    job->work = history.work > 0 && loop->takes_two_passes ? history.work / TWO_PASS_DISCOUNT
                                                           : history.work;
    if (FW_UNLIKELY(fw_loop_job_run(job) != FW_OK)) {
        size_t leaves = LEAVES_FOR_EACH_THREAD * (size_t)fw_pool_settings(loop->pool)->threads;
        return fw_range_halve(loop, count / leaves + 1, NULL, NULL);
    }
    fw_status status = fw_load(&loop->status, FW_RELAXED);
    if (status == FW_OK && job->work >= 0) fw_history_note(&history, job->work);
    return status;
}

FW_TASK(fw_status, make_call, (fw_call *, call), (void *, arg)) {
    return call(arg);
}

/* Takes over a hold. */
__attribute__((noinline)) static fw_status enter_by_queue(fw_range_loop *loop, fw_call *call,
                                                          void *arg) {
    fw_status of_call = FW_OK;
    fw_status status = FW_RUN_STOPPABLE(loop->pool, loop->stop, &of_call, make_call, call, arg);
    fw_pool_end_hold(loop->pool, FW_ABANDONED);
    return status == FW_OK ? of_call : status;
}

fw_status fw_range_enter(fw_range_loop *loop, fw_call *call, void *arg) {
    fw_status status = fw_pool_call_here(loop->pool, loop->stop, true, call, arg);
    return status == FW_REJECTED ? enter_by_queue(loop, call, arg) : status;
}

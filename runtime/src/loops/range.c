#include "loops/range.h"

#include "loops/history.h"

#include <forkwise/task.h>

#include <stdlib.h>

static fw_status outcome_of(fw_range_loop *loop, fw_status status) {
    return status == FW_OK ? fw_load(&loop->status, FW_RELAXED) : status;
}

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
        fw_loop_body_call(&self->loop->body, begin, end, &local);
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
    return outcome_of(loop, FW_RUN_STOPPABLE(loop->pool, loop->stop, NULL, halve, &self,
                                             loop->begin, loop->end, result));
}

/* --- Sharing --- */

/* For a loop that gets no workshare. */
enum { LEAVES_FOR_EACH_THREAD = 16 };

FW_TASK(fw_status, share_here, (fw_range_loop *, loop), (fw_loop_job *, job)) {
    return fw_pool_loop_here(loop->pool, loop->stop, job);
}

__attribute__((noinline)) static fw_status share_otherwise(fw_range_loop *loop, fw_loop_job *job,
                                                           fw_status status) {
    if (status == FW_REJECTED) {
        fw_status queued = FW_RUN(loop->pool, &status, share_here, loop, job);
        fw_pool_end_hold(loop->pool, FW_ABANDONED);
        if (queued != FW_OK) return queued;
    }
    if (status != FW_NO_MEMORY) return status;
    job->work = FW_UNKNOWN_WORK;
    size_t leaves = LEAVES_FOR_EACH_THREAD * (size_t)fw_pool_settings(loop->pool)->threads;
    return fw_range_halve(loop, (loop->end - loop->begin) / leaves + 1, NULL, NULL);
}

fw_status fw_range_share(fw_range_loop *loop, uintptr_t function, int toll) {
    fw_history history = fw_history_of(function, loop->end - loop->begin);
    fw_loop_job job = {loop->body, loop->begin, loop->end, loop->is_stoppable, history.work};
    if (toll > 1 && job.work > 0) job.work /= toll * toll;
    fw_status status = fw_pool_loop_here(loop->pool, loop->stop, &job);
    if (status != FW_OK) status = share_otherwise(loop, &job, status);
    status = outcome_of(loop, status);
    if (status == FW_OK && job.work >= 0) fw_history_note(&history, job.work);
    return status;
}

/* Announcing a fork without a fence, for schedulers whose forks reach thieves by a plain store.
 *
 * A fork is announced only if that has been asked for. The owner publishes the fork and then loads
 * the stack's stamp, with a light barrier between. A thread that is about to sleep leaves a stamp,
 * and looks for forks once a heavy barrier has passed it. So it sees the fork, or the owner sees
 * the question. */
#ifndef FW_SCHEDULERS_ANNOUNCING_H
#define FW_SCHEDULERS_ANNOUNCING_H

#include "schedulers/scheduler.h"

/* A stamp that never passes. A stamp of 0 is a question that needs no barrier. */
#define FW_NOT_ASKED UINT64_MAX

/* The owner, after it has published forks. */
void fw_announce(fw_worker_queues *worker);

/* The same if it has been asked for, once a light barrier or a fence has followed the forks. */
static inline void fw_announce_after_barrier(fw_worker_queues *worker) {
    if (FW_UNLIKELY(fw_load(&worker->forks.stamp, FW_RELAXED) != FW_NOT_ASKED)) fw_announce(worker);
}

static inline void fw_announce_if_asked(fw_worker_queues *worker) {
    fw_light_barrier_for(worker->host->barrier);
    fw_announce_after_barrier(worker);
}

/* The pool has an idle owner ask itself, which spares a sleeper the barrier. The release pairs with
 * the acquire in fw_is_announcing, whose caller then sees every earlier fork. */
static inline void fw_announce_next(fw_worker_queues *worker) {
    fw_store(&worker->forks.stamp, 0, FW_RELEASE);
}

/* For a peek, before its look: true if any fork that the look misses will be announced. */
bool fw_is_announcing(fw_worker_queues *worker, bool asks);

#endif

/* Lines: where accepted work waits, first in, first out, when it cannot go to the scheduler.
 *
 * The line for room stands in front of a full queue. It holds due timers, continuations, runs and
 * blocked submitters in the order they came, and no new submission passes it.
 *
 * The line for a worker is taken from directly, in turns with other work. A stealing pool keeps
 * there what becomes ready outside it, which its workers' own submissions would crowd out. */
#ifndef FW_POOL_LINE_H
#define FW_POOL_LINE_H

#include "pool/pool.h"

static inline size_t fw_line_size(fw_pool *pool, fw_line_name line) {
    return fw_load(&pool->lines.of[line].size, FW_SEQ_CST);
}

/* For a caller that has entered `counters`. False if the work is in a line already. */
bool fw_line_join(fw_pool *pool, fw_counters *counters, fw_line_name line, fw_work *work);

/* The first job, or FW_NO_JOB. The line for room yields only once the queue is empty. */
fw_job fw_line_take(fw_pool *pool, fw_line_name line);

/* The first job of either line, whatever is queued. There must be no blocked submitters. */
fw_job fw_line_evict(fw_pool *pool);

/* False if the work is in no line. */
bool fw_line_remove(fw_pool *pool, fw_work *work);

/* FW_BLOCK, for a job that is counted as open. */
fw_status fw_line_wait_for_room(fw_pool *pool, fw_job job, int priority);

/* After a change of phase: refuses the blocked submitters that may no longer submit. */
void fw_line_refuse_submitters(fw_pool *pool);

/* Moves what fits from the line for room into the queue. */
void fw_line_advance(fw_pool *pool);

/* After jobs have left the queue. The fence pairs with the one in fw_line_join. Without it work may
 * stay in line until the next job leaves, which only a blocked submitter would notice. */
static inline void fw_line_made_room(fw_pool *pool) {
    if (!pool->is_bounded) return;
    if (pool->can_block) fw_full_fence();
    if (fw_load(&pool->lines.of[FW_FOR_ROOM].size, FW_RELAXED) > 0) fw_line_advance(pool);
}

#endif

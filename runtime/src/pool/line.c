#include "pool/line.h"

#include "pool/counters.h"
#include "pool/placement.h"
#include "pool/stall.h"

/* On the blocked thread's stack. Whoever takes it out of the line places its job for it. */
typedef struct submitter {
    fw_work work; /* with no type */
    fw_job job;
    fw_pool *pool;
    bool is_own_task;
    fw_stall stall;
    fw_parker parker;
    FW_ATOMIC(fw_status) answer; /* FW_REJECTED until it has one */
} submitter;

static submitter *submitter_of(fw_work *work) {
    return work->type ? NULL : FW_CONTAINER_OF(work, submitter, work);
}

/* --- Steps that need the lock --- */

static fw_work *first_in(fw_pool *pool, fw_line_name line) {
    fw_link *link = pool->lines.of[line].entries.first;
    return link ? FW_CONTAINER_OF(link, fw_work, link) : NULL;
}

static void link_before(fw_pool *pool, fw_line_name line, fw_link *next, fw_work *work) {
    fw_list_insert_before(&pool->lines.of[line].entries, next, &work->link);
    work->line = (uint8_t)(line + 1);
}

static void unlink_from(fw_pool *pool, fw_line_name line, fw_work *work) {
    fw_list_remove(&pool->lines.of[line].entries, &work->link);
    work->line = 0;
}

/* The store pairs with the load in fw_line_size, by which a worker decides that it may sleep. */
static void count(fw_pool *pool, fw_line_name line, int change) {
    size_t size = fw_load(&pool->lines.of[line].size, FW_RELAXED) + (size_t)change;
    fw_store(&pool->lines.of[line].size, size, FW_SEQ_CST);
    if (line == FW_FOR_WORKER && size == (change > 0))
        fw_fetch_add(&pool->attention, (unsigned)(change * FW_HAS_READY), FW_RELAXED);
}

static void answer(submitter *blocked, fw_status status) {
    if (!blocked) return;
    fw_store(&blocked->answer, status, FW_RELAXED);
    fw_unpark(&blocked->parker);
}

static fw_job job_for(fw_work *work) {
    return work->type ? fw_job_of(work) : submitter_of(work)->job;
}

static fw_job take_out(fw_pool *pool, fw_work *work, fw_status status) {
    fw_line_name line = (fw_line_name)(work->line - 1);
    fw_job job = job_for(work);
    unlink_from(pool, line, work);
    count(pool, line, -1);
    answer(submitter_of(work), status);
    return job;
}

/* Placed work may run and be freed at once, so it is unlinked first. It is counted until it is in
 * the queue, so that no submission passes it on the way. */
static void advance(fw_pool *pool, const fw_counters *counters) {
    for (fw_work *work; (work = first_in(pool, FW_FOR_ROOM));) {
        submitter *blocked = submitter_of(work);
        unlink_from(pool, FW_FOR_ROOM, work);
        if (fw_place_at_once(pool, fw_sender_at(counters, work->priority), job_for(work)) !=
            FW_OK) {
            link_before(pool, FW_FOR_ROOM, pool->lines.of[FW_FOR_ROOM].entries.first, work);
            return;
        }
        count(pool, FW_FOR_ROOM, -1);
        answer(blocked, FW_OK);
    }
}

static void join(fw_pool *pool, const fw_counters *counters, fw_line_name line, fw_work *work) {
    link_before(pool, line, NULL, work);
    count(pool, line, 1);
    if (line != FW_FOR_ROOM) return;
    fw_full_fence();
    advance(pool, counters);
}

/* --- Joining and leaving --- */

bool fw_line_join(fw_pool *pool, fw_counters *counters, fw_line_name line, fw_work *work) {
    fw_lock_acquire(&pool->lines.lock);
    bool joins = work->line == 0;
    if (joins) join(pool, counters, line, work);
    fw_lock_release(&pool->lines.lock);
    fw_notify(pool);
    return joins;
}

/* A bounded stealing pool has one injector, which goes with the first counters. */
void fw_line_advance(fw_pool *pool) {
    fw_counters *counters = &pool->outside_counters[0];
    fw_lock_acquire(&counters->lock);
    fw_lock_acquire(&pool->lines.lock);
    advance(pool, counters);
    fw_lock_release(&pool->lines.lock);
    fw_lock_release(&counters->lock);
}

static fw_job take(fw_pool *pool, fw_line_name line, bool is_behind_queue) {
    if (fw_line_size(pool, line) == 0) return FW_NO_JOB;
    fw_lock_acquire(&pool->lines.lock);
    fw_work *work =
        is_behind_queue && pool->scheduler->size(pool->queues) > 0 ? NULL : first_in(pool, line);
    fw_job job = work ? take_out(pool, work, FW_OK) : FW_NO_JOB;
    fw_lock_release(&pool->lines.lock);
    return job;
}

fw_job fw_line_take(fw_pool *pool, fw_line_name line) {
    return take(pool, line, line == FW_FOR_ROOM);
}

fw_job fw_line_evict(fw_pool *pool) {
    fw_job job = take(pool, FW_FOR_WORKER, false);
    return fw_is_job(job) ? job : take(pool, FW_FOR_ROOM, false);
}

bool fw_line_remove(fw_pool *pool, fw_work *work) {
    if (fw_line_size(pool, FW_FOR_ROOM) + fw_line_size(pool, FW_FOR_WORKER) == 0) return false;
    fw_lock_acquire(&pool->lines.lock);
    bool is_in_line = work->line != 0;
    if (is_in_line) take_out(pool, work, FW_REJECTED);
    fw_lock_release(&pool->lines.lock);
    return is_in_line;
}

/* --- Blocked submitters --- */

static fw_prospect prospect_of_room(fw_stall *stall, fw_review *review) {
    (void)review;
    submitter *self = FW_CONTAINER_OF(stall, submitter, stall);
    return fw_load(&self->answer, FW_RELAXED) == FW_REJECTED
               ? fw_prospect_of_queued(stall, self->pool)
               : FW_MAY_END;
}

fw_status fw_line_wait_for_room(fw_pool *pool, fw_job job, int priority) {
    static const fw_stall_type type = {.prospect = prospect_of_room};
    submitter self = {.work.priority = priority,
                      .job = job,
                      .pool = pool,
                      .is_own_task = fw_visit_to(fw_this_thread.visit, pool) != NULL,
                      .stall.type = &type,
                      .answer = FW_REJECTED};
    fw_instant deadline = fw_deadline(pool->options.block_timeout);
    fw_counters *counters = fw_counters_enter(pool);
    fw_lock_acquire(&pool->lines.lock); /* a worker's counters do not order it against a shutdown */
    bool is_open = fw_counters_is_open(pool, counters);
    if (is_open) join(pool, counters, FW_FOR_ROOM, &self.work);
    fw_lock_release(&pool->lines.lock);
    fw_notify(pool);
    fw_counters_leave(counters);
    if (!is_open) return FW_SHUT_DOWN;

    fw_status status;
    if (!fw_wait_spinning(&self.parker, deadline, &status))
        status = fw_stall_sleep(&self.stall, &self.parker, deadline, false);
    if (status == FW_OK) return fw_load(&self.answer, FW_RELAXED);
    fw_lock_acquire(&pool->lines.lock);
    if (self.work.line) take_out(pool, &self.work, status);
    fw_lock_release(&pool->lines.lock);
    return fw_load(&self.answer, FW_RELAXED);
}

void fw_line_refuse_submitters(fw_pool *pool) {
    bool is_stopping = fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING;
    fw_lock_acquire(&pool->lines.lock);
    for (fw_link *link = pool->lines.of[FW_FOR_ROOM].entries.first, *next; link; link = next) {
        next = link->next;
        submitter *blocked = submitter_of(FW_CONTAINER_OF(link, fw_work, link));
        if (blocked && (is_stopping || !blocked->is_own_task))
            take_out(pool, &blocked->work, FW_SHUT_DOWN);
    }
    fw_lock_release(&pool->lines.lock);
}

/* The executor: one locked queue for submissions, and one locked list for forks. */
#include "base/memory.h"
#include "queues/blocking_queue.h"
#include "schedulers/scheduler.h"

#include <stdlib.h>

typedef struct central {
    fw_queues head;
    fw_queue *jobs;
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock; /* guards the forks, and every worker's state */
    fw_list forks;                          /* oldest first */
    FW_ATOMIC(bool) has_forks;              /* a hint */
} central;

/* --- Forks --- */

enum { LISTED = FW_SCHEDULER_MARK };

/* A record's place in the list, at the record's index. */
typedef struct listing {
    fw_link link;
    fw_worker_queues *worker;
    fw_thunk *thunk; /* NULL while it is not in the list */
} listing;

typedef struct worker_state {
    listing *listings;
    size_t listed;
    bool is_announcing; /* a sleeper wants to hear of the next fork */
} worker_state;

static size_t bytes_of_listings(const fw_worker_queues *worker) {
    return fw_fork_stack_capacity(&worker->forks) * sizeof(listing);
}

static bool init_worker(fw_worker_queues *worker) {
    worker_state *state = worker->state;
    state->is_announcing = true;
    return (state->listings = fw_reserve_pages(bytes_of_listings(worker))) != NULL;
}

static void destroy_worker(fw_worker_queues *worker) {
    fw_release_pages(((worker_state *)worker->state)->listings, bytes_of_listings(worker));
}

static central *lock(fw_worker_queues *worker) {
    central *self = (central *)worker->shared;
    fw_lock_acquire(&self->lock);
    return self;
}

static listing *listing_of(fw_worker_queues *worker, const fw_record *record) {
    return &((worker_state *)worker->state)->listings[record - worker->forks.bottom];
}

static void unlist(central *self, listing *listed) {
    fw_list_remove(&self->forks, &listed->link);
    fw_store(&self->has_forks, self->forks.first != NULL, FW_RELAXED);
    ((worker_state *)listed->worker->state)->listed--;
    listed->thunk = NULL;
}

static void list_fork(fw_worker_queues *worker, fw_record *record) {
    worker_state *state = worker->state;
    listing *listed = listing_of(worker, record);
    fw_store(&record->marks, LISTED, FW_RELAXED);
    central *self = lock(worker);
    listed->worker = worker;
    listed->thunk = fw_thunk_at(fw_load(&record->task, FW_RELAXED));
    fw_list_append(&self->forks, &listed->link);
    fw_store(&self->has_forks, true, FW_RELAXED);
    if (fw_load(&worker->forks.head, FW_RELAXED) > record)
        fw_store(&worker->forks.head, record, FW_RELAXED);
    state->listed++;
    bool announces = state->is_announcing;
    state->is_announcing = false;
    fw_lock_release(&self->lock);
    if (!announces) return;
    fw_full_fence();
    worker->host->announce(worker);
}

/* The acquire pairs with the thief's release of FW_DONE. */
static uint32_t join(fw_worker_queues *worker, fw_record *record, fw_record *top) {
    (void)top;
    central *self = lock(worker);
    uint32_t marks = fw_load(&record->marks, FW_ACQUIRE);
    if (!(marks & FW_STOLEN)) unlist(self, listing_of(worker, record));
    fw_lock_release(&self->lock);
    if (!fw_is_with_thief(marks)) fw_store(&record->marks, 0, FW_RELAXED);
    return marks;
}

/* The worker's oldest listed fork in [first, end), or NULL. None lies below the head. */
static listing *oldest_of(fw_worker_queues *worker, const fw_record *first, const fw_record *end) {
    if (((worker_state *)worker->state)->listed == 0) return NULL;
    fw_record *record = fw_load(&worker->forks.head, FW_RELAXED);
    while (!listing_of(worker, record)->thunk) record++;
    fw_store(&worker->forks.head, record, FW_RELAXED);
    while (record < end && (record < first || !listing_of(worker, record)->thunk)) record++;
    return record < end ? listing_of(worker, record) : NULL;
}

static bool claim(central *self, listing *listed, const fw_thief *thief, fw_theft *theft) {
    if (!listed) return false;
    fw_fork_stack *victim = &listed->worker->forks;
    fw_record *record = victim->bottom + (listed - listing_of(listed->worker, victim->bottom));
    *theft = (fw_theft){victim, record, listed->thunk, fw_lineage_at(victim, record), 0};
    if (victim != thief->stack && !fw_may_take(thief, theft->parent)) return false;
    fw_fetch_or(&record->marks, fw_marks_of(thief), FW_RELAXED);
    if (fw_load(&victim->head, FW_RELAXED) == record)
        fw_store(&victim->head, record + 1, FW_RELAXED);
    unlist(self, listed);
    return true;
}

static bool take_own(fw_worker_queues *worker, const fw_thief *thief, fw_theft *theft) {
    central *self = lock(worker);
    bool is_claimed = claim(self, oldest_of(worker, thief->frame, thief->top), thief, theft);
    fw_lock_release(&self->lock);
    return is_claimed;
}

/* An idle worker takes the oldest of all, whichever victim it names. */
static bool steal_fork(fw_worker_queues *victim, const fw_thief *thief, fw_theft *theft) {
    if (!fw_load(&((central *)victim->shared)->has_forks, FW_RELAXED)) return false;
    central *self = lock(victim);
    listing *oldest = thief->frame ? oldest_of(victim, victim->forks.bottom, victim->forks.end)
                                   : (listing *)self->forks.first;
    bool is_claimed = claim(self, oldest, thief, theft);
    fw_lock_release(&self->lock);
    return is_claimed;
}

static fw_peek peek(fw_worker_queues *worker, bool asks) {
    worker_state *state = worker->state;
    central *self = lock(worker);
    state->is_announcing |= asks;
    fw_peek seen = state->listed > 0      ? FW_STEALABLE
                   : state->is_announcing ? FW_QUIET
                                          : FW_UNCONFIRMED;
    fw_lock_release(&self->lock);
    return seen;
}

/* --- Submissions --- */

static fw_queue *jobs_of(fw_queues *queues) {
    return ((central *)queues)->jobs;
}

static fw_status create(fw_queues **queues, const fw_pool_options *options, unsigned injectors) {
    (void)injectors;
    central *self = fw_allocate_lines(sizeof *self);
    if (!self) return FW_NO_MEMORY;
    fw_status status =
        fw_queue_create(&self->jobs, options->queue, sizeof(fw_job), options->capacity);
    if (status != FW_OK) {
        free(self);
        return status;
    }
    *queues = &self->head;
    return FW_OK;
}

static void destroy(fw_queues *queues) {
    fw_queue_destroy(jobs_of(queues));
    free(queues);
}

static fw_status push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count) {
    fw_status status = FW_OK;
    size_t pushed = 0;
    while (pushed < *count &&
           (status = fw_queue_offer(jobs_of(queues), &jobs[pushed], sender.priority)) == FW_OK)
        pushed++;
    *count = pushed;
    return status;
}

static bool evict(fw_queues *queues, fw_job *job) {
    return fw_queue_poll(jobs_of(queues), job);
}

static size_t size(fw_queues *queues) {
    return fw_queue_size(jobs_of(queues));
}

/* A worker that searches reads the size, so as to leave the lock alone. One in a run of jobs does
 * not, since each reading would cost the producer a cache miss. */
static fw_job take(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    (void)outside_first;
    fw_job job;
    worker->has_taken = worker->has_taken ? fw_queue_poll_again(jobs_of(queues), &job)
                                          : size(queues) > 0 && evict(queues, &job);
    return worker->has_taken ? job : FW_NO_JOB;
}

static bool remove_job(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)worker;
    return fw_queue_remove(jobs_of(queues), &job);
}

const fw_scheduler_table fw_central_scheduler = {
    .name = "central",
    .summary = "an executor: one locked queue",
    .forks = {.worker_size = sizeof(worker_state),
              .init = init_worker,
              .destroy = destroy_worker,
              .fork = list_fork,
              .join = join,
              .take_own = take_own,
              .steal = steal_fork,
              .peek = peek},
    .create = create,
    .destroy = destroy,
    .push = push,
    .take = take,
    .evict = evict,
    .size = size,
    .remove = remove_job,
};

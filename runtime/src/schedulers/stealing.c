/* Work stealing for submissions. `steal` and `fifo` differ only in the end from which a worker
 * takes its own. Outside threads each write to a lane of their own, which workers drain in batches.
 */
#include "base/memory.h"
#include "schedulers/scheduler.h"

#include <stdlib.h>

enum { LARGEST_BATCH = 256 };

/* Each look at a lane costs its producer a cache miss. So after emptying one of several jobs, a
 * worker leaves the lanes alone for this long, which only the tiniest tasks ever notice. */
#define GATHER_TIME (3 * FW_MICROSECOND)

typedef struct stealing {
    fw_queues head;
    size_t capacity;
    size_t batch;
    unsigned lane_count;
    fw_deque lanes[];
} stealing;

static stealing *self_of(fw_queues *queues) {
    return (stealing *)queues;
}

static fw_status create(fw_queues **queues, const fw_pool_options *options, unsigned lanes) {
    stealing *self = fw_allocate_lines(sizeof *self + lanes * sizeof *self->lanes);
    if (!self) return FW_NO_MEMORY;
    self->capacity = options->capacity ? options->capacity : SIZE_MAX;
    /* Batches wait outside the bound, so together they stay a small part of it. */
    size_t batch = self->capacity / 16 / (size_t)options->threads;
    self->batch = batch > LARGEST_BATCH ? LARGEST_BATCH : batch < 1 ? 1 : batch;
    self->lane_count = lanes;
    *queues = &self->head;
    return FW_OK;
}

static void destroy(fw_queues *queues) {
    stealing *self = self_of(queues);
    for (unsigned lane = 0; lane < self->lane_count; lane++) fw_deque_destroy(&self->lanes[lane]);
    free(self);
}

static fw_status push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count) {
    stealing *self = self_of(queues);
    size_t wanted = *count;
    fw_deque *deque = sender.station ? &sender.station->local : &self->lanes[sender.lane];
    if (!sender.station) *count = fw_deque_room(deque, wanted, self->capacity);
    if (*count > 0 && !fw_deque_push(deque, jobs, *count)) {
        *count = 0;
        return FW_NO_MEMORY;
    }
    return *count == wanted ? FW_OK : FW_REJECTED;
}

/* Takes up to `most` jobs: the first to run now, the rest into the station's intake. */
static size_t take_batch(fw_station *station, fw_deque *source, size_t most, fw_job *job) {
    if (most > 1 && !fw_deque_reserve(&station->intake, most - 1)) most = 1;
    fw_job batch[LARGEST_BATCH];
    size_t count = fw_deque_take(source, batch, most);
    if (count > 0) *job = batch[0];
    if (count > 1) station->took_batch = fw_deque_push(&station->intake, batch + 1, count - 1);
    return count;
}

__attribute__((noinline)) static fw_job take_from_lanes(stealing *self, fw_station *station) {
    fw_job job = FW_NO_JOB;
    if (!fw_cooldown_is_over(&station->gathering)) return job;
    for (unsigned tried = 0; tried < self->lane_count; tried++) {
        if (++station->next_lane >= self->lane_count) station->next_lane = 0;
        fw_deque *lane = &self->lanes[station->next_lane];
        size_t count = fw_deque_size(lane) > 0 ? take_batch(station, lane, self->batch, &job) : 0;
        if (count > 1 && count < self->batch) fw_cooldown_start(&station->gathering, GATHER_TIME);
        if (count > 0) break;
    }
    return job;
}

static inline fw_job take_outside(fw_queues *queues, fw_station *station) {
    fw_job job;
    return fw_deque_take_own(&station->intake, &job) ? job
                                                     : take_from_lanes(self_of(queues), station);
}

__attribute__((noinline)) static fw_job take_outside_first(fw_queues *queues, fw_station *station,
                                                           fw_take *take) {
    fw_job job = take_outside(queues, station);
    return fw_is_job(job) ? job : take(queues, station, false);
}

static fw_job take_newest(fw_queues *queues, fw_station *station, bool outside_first) {
    if (outside_first) return take_outside_first(queues, station, take_newest);
    fw_job job;
    return fw_deque_pop(&station->local, &job) ? job : take_outside(queues, station);
}

static fw_job take_oldest(fw_queues *queues, fw_station *station, bool outside_first) {
    if (outside_first) return take_outside_first(queues, station, take_oldest);
    fw_job job;
    return fw_deque_take_own(&station->local, &job) ? job : take_outside(queues, station);
}

static bool take_half(fw_station *thief, fw_deque *source, fw_job *job) {
    size_t half = (fw_deque_size(source) + 1) / 2;
    return half > 0 && take_batch(thief, source, half < LARGEST_BATCH ? half : LARGEST_BATCH, job);
}

/* A batch could overlap the owner's pop. */
static bool steal_one(fw_station *thief, fw_station *victim, fw_job *job) {
    return take_half(thief, &victim->intake, job) || fw_deque_take(&victim->local, job, 1);
}

static bool steal_half(fw_station *thief, fw_station *victim, fw_job *job) {
    return take_half(thief, &victim->intake, job) || take_half(thief, &victim->local, job);
}

static bool evict(fw_queues *queues, fw_job *job) {
    stealing *self = self_of(queues);
    for (unsigned lane = 0; lane < self->lane_count; lane++)
        if (fw_deque_take(&self->lanes[lane], job, 1)) return true;
    return false;
}

static size_t size(fw_queues *queues) {
    stealing *self = self_of(queues);
    size_t total = 0;
    for (unsigned lane = 0; lane < self->lane_count; lane++)
        total += fw_deque_size(&self->lanes[lane]);
    return total;
}

/* A task that waits for what it has just submitted finds it at the newest end. */
static bool remove_newest(fw_queues *queues, fw_station *station, fw_job job) {
    (void)queues;
    return station && fw_deque_is_newest(&station->local, job) &&
           fw_deque_pop(&station->local, &job);
}

static bool remove_nothing(fw_queues *queues, fw_station *station, fw_job job) {
    (void)queues;
    (void)station;
    (void)job;
    return false;
}

const fw_scheduler_table fw_steal_scheduler = {create,    destroy, push, take_newest,
                                               steal_one, evict,   size, remove_newest};
const fw_scheduler_table fw_fifo_scheduler = {create,     destroy, push, take_oldest,
                                              steal_half, evict,   size, remove_nothing};

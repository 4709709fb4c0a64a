/* Work stealing for submissions. `steal` and `fifo` differ only in the end from which a worker
 * takes its own. Outside threads each write to an injector of their own, which workers drain in
 * batches.
 */
#include "base/memory.h"
#include "schedulers/scheduler.h"

#include <stdlib.h>

/* In turns at outside work. */
enum { MOST_PATIENCE = 1024 };

/* Each look at an injector costs its producer a cache miss. So after emptying one of several jobs,
 * a worker leaves the injectors alone for this long, which only the tiniest tasks ever notice. */
#define GATHER_TIME (3 * FW_MICROSECOND)

typedef struct stealing {
    fw_queues head;
    size_t capacity;
    unsigned injector_count;
    fw_deque injectors[];
} stealing;

static stealing *self_of(fw_queues *queues) {
    return (stealing *)queues;
}

static fw_status create(fw_queues **queues, const fw_pool_options *options, unsigned injectors) {
    stealing *self = fw_allocate_lines(sizeof *self + injectors * sizeof *self->injectors);
    if (!self) return FW_NO_MEMORY;
    self->capacity = options->capacity ? options->capacity : SIZE_MAX;
    self->head.injectors = self->injectors;
    self->injector_count = injectors;
    *queues = &self->head;
    return FW_OK;
}

static void destroy(fw_queues *queues) {
    stealing *self = self_of(queues);
    for (unsigned injector = 0; injector < self->injector_count; injector++)
        fw_deque_destroy(&self->injectors[injector]);
    free(self);
}

static fw_status push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count) {
    stealing *self = self_of(queues);
    size_t wanted = *count;
    fw_deque *deque = sender.worker ? &sender.worker->local : &self->injectors[sender.injector];
    if (!sender.worker) *count = fw_deque_room(deque, wanted, self->capacity);
    if (*count > 0 && !fw_deque_push(deque, jobs, *count)) {
        *count = 0;
        return FW_NO_MEMORY;
    }
    return *count == wanted ? FW_OK : FW_REJECTED;
}

/* Takes up to `most` jobs: the first to run now, the rest into the worker's intake. */
static size_t take_batch(fw_worker_queues *worker, fw_deque *source, size_t most, fw_job *job) {
    if (most > 1 && !fw_deque_reserve(&worker->intake, most - 1)) most = 1;
    fw_job batch[FW_LARGEST_BATCH];
    size_t count = fw_deque_take(source, batch, most);
    if (count > 0) *job = batch[0];
    if (count > 1) worker->took_batch = fw_deque_push(&worker->intake, batch + 1, count - 1);
    return count;
}

__attribute__((noinline)) static fw_job take_from_injectors(stealing *self,
                                                            fw_worker_queues *worker) {
    fw_job job = FW_NO_JOB;
    if (!fw_cooldown_is_over(&worker->gathering)) return job;
    for (unsigned tried = 0; tried < self->injector_count; tried++) {
        if (++worker->next_injector >= self->injector_count) worker->next_injector = 0;
        fw_deque *injector = &self->injectors[worker->next_injector];
        size_t count =
            fw_deque_size(injector) > 0 ? take_batch(worker, injector, worker->batch, &job) : 0;
        if (count > 1 && count < worker->batch) fw_cooldown_start(&worker->gathering, GATHER_TIME);
        if (count > 0) break;
    }
    return job;
}

static inline fw_job take_outside(fw_queues *queues, fw_worker_queues *worker) {
    fw_job job;
    return fw_deque_take_own(&worker->intake, &job) ? job
                                                    : take_from_injectors(self_of(queues), worker);
}

__attribute__((noinline)) static fw_job
take_outside_first(fw_queues *queues, fw_worker_queues *worker, fw_take *take) {
    fw_job job = take_outside(queues, worker);
    return fw_is_job(job) ? job : take(queues, worker, false);
}

/* A task that keeps resubmitting itself would bury the older jobs for ever. So if a while has not
 * brought the worker nearer to its oldest job, that job goes next. In a tree of submissions this
 * starts a large subtree early and makes the deque grow, so then the while gets longer. */
static fw_job take_buried(fw_worker_queues *worker) {
    struct fw_aging *last = &worker->aging;
    if (last->turns_left-- > 0) return FW_NO_JOB;
    size_t head = fw_load(&worker->local.head, FW_RELAXED), size = fw_deque_size(&worker->local);
    bool is_buried = last->size > 0 && head == last->head && size >= last->size;
    if (is_buried && size == last->size)
        last->patience /= 2;
    else if (is_buried && last->patience < MOST_PATIENCE)
        last->patience = 2 * last->patience + 1;
    fw_job job;
    bool is_taken = is_buried && fw_deque_take_own(&worker->local, &job);
    *last = (struct fw_aging){head + is_taken, size - is_taken, last->patience + 1, last->patience};
    return is_taken ? job : FW_NO_JOB;
}

static fw_take take_newest;

/* Buried jobs and outside ones share the turn. */
__attribute__((noinline)) static fw_job take_in_turn(fw_queues *queues, fw_worker_queues *worker) {
    fw_job job = take_buried(worker);
    return fw_is_job(job) ? job : take_outside_first(queues, worker, take_newest);
}

static fw_job take_newest(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    if (outside_first) return take_in_turn(queues, worker);
    fw_job job;
    return fw_deque_pop(&worker->local, &job) ? job : take_outside(queues, worker);
}

static fw_job take_oldest(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    if (outside_first) return take_outside_first(queues, worker, take_oldest);
    fw_job job;
    return fw_deque_take_own(&worker->local, &job) ? job : take_outside(queues, worker);
}

static bool take_half(fw_worker_queues *thief, fw_deque *source, fw_job *job) {
    size_t half = (fw_deque_size(source) + 1) / 2;
    return half > 0 &&
           take_batch(thief, source, half < FW_LARGEST_BATCH ? half : FW_LARGEST_BATCH, job);
}

/* A batch could overlap the owner's pop. */
static bool steal_one(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job) {
    return take_half(thief, &victim->intake, job) || fw_deque_take(&victim->local, job, 1);
}

static bool steal_half(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job) {
    return take_half(thief, &victim->intake, job) || take_half(thief, &victim->local, job);
}

static bool evict(fw_queues *queues, fw_job *job) {
    stealing *self = self_of(queues);
    for (unsigned injector = 0; injector < self->injector_count; injector++)
        if (fw_deque_take(&self->injectors[injector], job, 1)) return true;
    return false;
}

static size_t size(fw_queues *queues) {
    stealing *self = self_of(queues);
    size_t total = 0;
    for (unsigned injector = 0; injector < self->injector_count; injector++)
        total += fw_deque_size(&self->injectors[injector]);
    return total;
}

/* A task that waits for what it has just submitted finds it at the newest end. */
static bool remove_newest(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)queues;
    return worker && fw_deque_is_newest(&worker->local, job) && fw_deque_pop(&worker->local, &job);
}

static bool remove_nothing(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)queues;
    (void)worker;
    (void)job;
    return false;
}

const fw_scheduler_table fw_steal_scheduler = {
    create, destroy, push, take_newest, steal_one, evict, size, remove_newest, true};
const fw_scheduler_table fw_fifo_scheduler = {
    create, destroy, push, take_oldest, steal_half, evict, size, remove_nothing, false};

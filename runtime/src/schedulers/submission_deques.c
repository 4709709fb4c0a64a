#include "schedulers/submission_deques.h"

#include "base/memory.h"

#include <stdlib.h>

/* In turns at outside work. */
enum { MOST_PATIENCE = 1024 };

/* Each look at an injector costs its producer a cache miss. So after taking a few jobs from one,
 * a worker leaves the injectors alone for this long, which only the tiniest tasks ever notice. */
#define GATHER_TIME (3 * FW_MICROSECOND)

/* A worker that loses a race for jobs also leaves the injectors alone, since trying again at once
 * would queue them all on one cache line. Each loss doubles that, up to a time for each thread. */
#define FIRST_BACK_OFF FW_MICROSECOND
#define BACK_OFF_EACH (FW_MICROSECOND / 4)

typedef struct stealing {
    fw_queues head;
    size_t capacity;
    unsigned injector_count;
    FW_ATOMIC(uint64_t) used; /* a bit for each injector that has had a job, so that few are read */
    FW_ATOMIC(bool) has_had_jobs; /* until then thieves need not look at the workers' deques */
    fw_deque injectors[];
} stealing;

static stealing *self_of(fw_queues *queues) {
    return (stealing *)queues;
}

fw_status fw_deques_create(fw_queues **queues, const fw_pool_options *options, unsigned injectors) {
    stealing *self = fw_allocate_lines(sizeof *self + injectors * sizeof *self->injectors);
    if (!self) return FW_NO_MEMORY;
    self->capacity = options->capacity ? options->capacity : SIZE_MAX;
    self->head.injectors = self->injectors;
    self->injector_count = injectors;
    *queues = &self->head;
    return FW_OK;
}

void fw_deques_destroy(fw_queues *queues) {
    stealing *self = self_of(queues);
    for (unsigned injector = 0; injector < self->injector_count; injector++)
        fw_deque_destroy(&self->injectors[injector]);
    free(self);
}

fw_status fw_deques_push(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count) {
    stealing *self = self_of(queues);
    size_t wanted = *count;
    fw_deque *deque = sender.worker ? &sender.worker->local : &self->injectors[sender.injector];
    if (!deque->smallest) fw_store(&self->has_had_jobs, true, FW_RELAXED);
    if (!sender.worker) {
        *count = fw_deque_room(deque, wanted, self->capacity);
        if (!deque->smallest) fw_fetch_or(&self->used, UINT64_C(1) << sender.injector, FW_SEQ_CST);
    }
    if (*count > 0 && !fw_deque_push(deque, jobs, *count)) {
        *count = 0;
        return FW_NO_MEMORY;
    }
    return *count == wanted ? FW_OK : FW_REJECTED;
}

static void back_off(fw_worker_queues *worker) {
    fw_duration next = 2 * worker->back_off + FIRST_BACK_OFF;
    fw_duration most = BACK_OFF_EACH * (worker->host->options->threads - 1);
    fw_cooldown_start(&worker->gathering, worker->back_off = next < most ? next : most);
}

/* Takes up to `most` jobs: the first to run now, the rest into the worker's intake. */
static size_t take_batch(fw_worker_queues *worker, fw_deque *source, size_t most, fw_job *job) {
    if (most > 1 && !fw_deque_reserve(&worker->intake, most - 1)) most = 1;
    fw_job batch[FW_LARGEST_BATCH];
    size_t count;
    if (!fw_deque_try_take(source, batch, most, &count)) {
        back_off(worker);
        return 0;
    }
    worker->back_off /= 2;
    if (count > 0) *job = batch[0];
    if (count > 1) worker->took_batch = fw_deque_push(&worker->intake, batch + 1, count - 1);
    return count;
}

/* More than a worker's share would only have to be stolen again. */
static size_t fair_share(const fw_worker_queues *worker, size_t size) {
    size_t share = size / (size_t)worker->host->options->threads + 1;
    return share < worker->batch ? share : worker->batch;
}

__attribute__((noinline)) static fw_job take_from_injectors(stealing *self,
                                                            fw_worker_queues *worker) {
    fw_job job = FW_NO_JOB;
    if (!fw_cooldown_is_over(&worker->gathering)) return job;
    for (uint64_t left = fw_load(&self->used, FW_RELAXED); left;) {
        uint64_t later = left & ~UINT64_C(1) << worker->next_injector;
        worker->next_injector = (unsigned)__builtin_ctzll(later ? later : left);
        left &= ~(UINT64_C(1) << worker->next_injector);
        fw_deque *injector = &self->injectors[worker->next_injector];
        size_t size = fw_deque_size(injector), most = fair_share(worker, size);
        size_t count = size > 0 ? take_batch(worker, injector, most, &job) : 0;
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
    if (is_buried && (size == last->size || size < FW_FEW_JOBS))
        last->patience /= 2;
    else if (is_buried && last->patience < MOST_PATIENCE)
        last->patience = 2 * last->patience + 1;
    fw_job job;
    bool is_taken = is_buried && fw_deque_take_own(&worker->local, &job);
    *last = (struct fw_aging){head + is_taken, size, last->patience + 1, last->patience};
    return is_taken ? job : FW_NO_JOB;
}

/* Buried jobs and outside ones share the turn. */
__attribute__((noinline)) static fw_job take_in_turn(fw_queues *queues, fw_worker_queues *worker) {
    fw_job job = take_buried(worker);
    return fw_is_job(job) ? job : take_outside_first(queues, worker, fw_deques_take_newest);
}

fw_job fw_deques_take_newest(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    if (outside_first) return take_in_turn(queues, worker);
    fw_job job;
    return fw_deque_pop(&worker->local, &job) ? job : take_outside(queues, worker);
}

fw_job fw_deques_take_oldest(fw_queues *queues, fw_worker_queues *worker, bool outside_first) {
    if (outside_first) return take_outside_first(queues, worker, fw_deques_take_oldest);
    fw_job job;
    return fw_deque_take_own(&worker->local, &job) ? job : take_outside(queues, worker);
}

static bool take_half(fw_worker_queues *thief, fw_deque *source, fw_job *job) {
    size_t half = (fw_deque_size(source) + 1) / 2;
    return half > 0 &&
           take_batch(thief, source, half < FW_LARGEST_BATCH ? half : FW_LARGEST_BATCH, job);
}

static bool has_had_jobs(const fw_worker_queues *worker) {
    return fw_load(&self_of(worker->shared)->has_had_jobs, FW_RELAXED);
}

/* A batch could overlap the owner's pop. */
bool fw_deques_steal_one(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job) {
    return has_had_jobs(thief) &&
           (take_half(thief, &victim->intake, job) || fw_deque_take(&victim->local, job, 1));
}

bool fw_deques_steal_half(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job) {
    return has_had_jobs(thief) &&
           (take_half(thief, &victim->intake, job) || take_half(thief, &victim->local, job));
}

bool fw_deques_evict(fw_queues *queues, fw_job *job) {
    stealing *self = self_of(queues);
    for (unsigned injector = 0; injector < self->injector_count; injector++)
        if (fw_deque_take(&self->injectors[injector], job, 1)) return true;
    return false;
}

size_t fw_deques_size(fw_queues *queues) {
    stealing *self = self_of(queues);
    size_t total = 0;
    for (uint64_t left = fw_load(&self->used, FW_SEQ_CST); left; left &= left - 1)
        total += fw_deque_size(&self->injectors[__builtin_ctzll(left)]);
    return total;
}

/* A task that waits for what it has just submitted finds it at the newest end. */
bool fw_deques_remove_newest(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)queues;
    return worker && fw_deque_is_newest(&worker->local, job) && fw_deque_pop(&worker->local, &job);
}

bool fw_deques_remove_nothing(fw_queues *queues, fw_worker_queues *worker, fw_job job) {
    (void)queues;
    (void)worker;
    (void)job;
    return false;
}

/* A scheduler is a table of the calls by which forks and submissions are queued and taken. The
 * worker loop, waiting, waking and admission are the pool's, and the same for all.
 * docs/writing-a-scheduler.md is the guide. */
#ifndef FW_SCHEDULERS_SCHEDULER_H
#define FW_SCHEDULERS_SCHEDULER_H

#include "base/barrier.h"
#include "base/list.h"
#include "base/stopwatch.h"
#include "queues/deque.h"
#include "queues/fork_stack.h"

enum { FW_LARGEST_BATCH = 256 };

/* A worker with fewer jobs than this can afford to start one out of turn. In a tree of submissions
 * such a job is a large subtree, so doing that at any size would grow the deques without bound. */
enum { FW_FEW_JOBS = 8 };

typedef struct fw_worker_queues fw_worker_queues;

/* What the pool lends its scheduler. Constant. */
typedef struct fw_host {
    const fw_pool_options *options; /* with every default filled in */
    fw_barrier *barrier;            /* NULL where there is no heavy barrier */
    /* Wakes whoever could take the worker's forks. Call it after a sequentially consistent store or
     * a fence, unless the last peek at this worker did not return FW_QUIET. */
    void (*announce)(fw_worker_queues *worker);
    /* For a thief that has undone its claim on one of the worker's records. */
    void (*give_back)(fw_worker_queues *worker);
    bool (*has_sleepers)(fw_worker_queues *worker); /* a hint */
} fw_host;

/* The head of a scheduler's own state for the whole pool. */
typedef struct fw_queues {
    fw_deque *injectors; /* if outside threads write to deques */
} fw_queues;

/* One worker's queues. */
struct fw_worker_queues {
    /* Constant. */
    const fw_host *host;
    fw_queues *shared;
    void *state; /* the scheduler's own: `worker_size` bytes, zeroed */

    fw_fork_stack forks;
    fw_deque local;  /* its own submissions */
    fw_deque intake; /* submissions that it took from elsewhere in a batch */

    /* The worker's. */
    unsigned next_injector;
    size_t batch; /* the most outside jobs that it takes at once */
    struct fw_aging {
        size_t head, size; /* of `local`, at the last look */
        unsigned turns_left, patience;
    } aging;
    bool has_taken;        /* on central: its last take found a job */
    bool took_batch;       /* jobs were briefly in no queue, so a sleeper may have missed them */
    fw_duration back_off;  /* after the last race for jobs that it lost */
    fw_cooldown gathering; /* a stream of tiny outside jobs is left to pile up a little */
};

static inline fw_worker_queues *fw_worker_of(fw_fork_stack *stack) {
    return FW_CONTAINER_OF(stack, fw_worker_queues, forks);
}

static inline size_t fw_worker_jobs(fw_worker_queues *worker) {
    return fw_deque_size(&worker->local) + fw_deque_size(&worker->intake);
}

typedef enum fw_peek {
    FW_QUIET,       /* nothing to steal, and the next fork will be announced */
    FW_UNCONFIRMED, /* that is not known before it has been asked, and a heavy barrier has passed */
    FW_STEALABLE
} fw_peek;

/* A fork reaches these calls only if its thread's guards are zero, as they are at first, and a join
 * only if its record has a mark. */
typedef struct fw_fork_calls {
    size_t worker_size;
    bool (*init)(fw_worker_queues *worker);    /* false when out of memory */
    void (*destroy)(fw_worker_queues *worker); /* optional; follows any init */

    /* --- The owner --- */

    /* Optional. The worker starts a stolen fork, or a root, whose forks will go at `top`. */
    void (*begin)(fw_worker_queues *worker, fw_record *top, bool is_stolen);
    /* Optional. It has ended its outermost task, or leaves its tasks for a while: the guards must
     * be zero, and every fork within thieves' reach without its help. */
    void (*suspend)(fw_worker_queues *worker);
    /* Takes in the newest record, whose `task` is still its thunk. */
    void (*fork)(fw_worker_queues *worker, fw_record *record);
    /* Returns the marks of a record that is being joined; `top` is the top after the join. If they
     * say that a thief has it, the call is repeated when they no longer do. Otherwise it clears
     * them, and without FW_DONE the task is the caller's to run. */
    uint32_t (*join)(fw_worker_queues *worker, fw_record *record, fw_record *top);
    /* Optional, unless a join leaves marks behind: the records from `top` up have been freed. */
    void (*retract)(fw_worker_queues *worker, fw_record *top);
    /* Optional. For a join that waits: steals the worker's own oldest fork in the thief's frame. */
    bool (*take_own)(fw_worker_queues *worker, const fw_thief *self, fw_theft *theft);
    /* Optional, unless `fork` runs plain copies: a plain fork has met its guard at `depth`. */
    void (*leave_plain)(fw_worker_queues *worker, uint64_t depth);

    /* --- Everyone else --- */

    /* Takes a fork that fw_may_take allows, and adds fw_marks_of(thief) to it. Never waits. */
    bool (*steal)(fw_worker_queues *victim, const fw_thief *thief, fw_theft *theft);
    /* For a thread that is about to sleep, and has fenced. With `asks`, it also sees to it that the
     * next fork is announced. */
    fw_peek (*peek)(fw_worker_queues *worker, bool asks);
} fw_fork_calls;

/* Who submits: a worker, or an outside thread that holds `injector` to itself. */
typedef struct fw_sender {
    fw_worker_queues *worker;
    int priority; /* first: as a register's upper half, gcc reloads it wider than it stored it */
    unsigned injector;
} fw_sender;

/* A worker's next job, or FW_NO_JOB. With `outside_first` it prefers what others have submitted. */
typedef fw_job fw_take(fw_queues *queues, fw_worker_queues *worker, bool outside_first);

typedef struct fw_scheduler_table {
    const char *name, *summary;
    fw_fork_calls forks;

    /* --- Submissions --- */

    fw_status (*create)(fw_queues **queues, const fw_pool_options *options, unsigned injectors);
    void (*destroy)(fw_queues *queues);

    /* Queues jobs in order, and leaves the number in *count. Unless all went in, says why:
     * FW_REJECTED or FW_NO_MEMORY. Publishes with a sequentially consistent store. */
    fw_status (*push)(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count);

    fw_take *take;

    /* A job from another worker. NULL makes the scheduler an executor: its workers keep no jobs,
     * and it has queue kinds, hands jobs to idle threads and can grow. */
    bool (*steal)(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job);

    /* For any thread: the next job, and the number of jobs, that no worker holds. */
    bool (*evict)(fw_queues *queues, fw_job *job);
    size_t (*size)(fw_queues *queues);

    /* Takes a job back if that is cheap. `worker` is the caller's, or NULL. */
    bool (*remove)(fw_queues *queues, fw_worker_queues *worker, fw_job job);

    bool takes_newest; /* of a worker's own submissions */
} fw_scheduler_table;

/* NULL if there is no such scheduler. */
const fw_scheduler_table *fw_scheduler_table_of(fw_scheduler scheduler);

#endif

/* A scheduler is a queueing policy behind a small table. The worker loop, the sleep policy and
 * admission are the pool's, and the same for all. */
#ifndef FW_SCHEDULERS_SCHEDULER_H
#define FW_SCHEDULERS_SCHEDULER_H

#include "base/stopwatch.h"
#include "queues/deque.h"
#include "queues/fork_stack.h"

enum { FW_LARGEST_BATCH = 256 };

/* One worker's queues. */
typedef struct fw_worker_queues {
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
    bool took_batch;       /* jobs were briefly in no queue, so a sleeper may have missed them */
    fw_cooldown gathering; /* a stream of tiny outside jobs is left to pile up a little */
} fw_worker_queues;

typedef struct fw_queues fw_queues;

/* Who submits: a worker, or an outside thread that holds `injector` to itself. */
typedef struct fw_sender {
    fw_worker_queues *worker;
    unsigned injector;
    int priority;
} fw_sender;

/* A worker's next job, or FW_NO_JOB. With `outside_first` it prefers what others have submitted. */
typedef fw_job fw_take(fw_queues *queues, fw_worker_queues *worker, bool outside_first);

typedef struct fw_scheduler_table {
    fw_status (*create)(fw_queues **queues, const fw_pool_options *options, unsigned injectors);
    void (*destroy)(fw_queues *queues);

    /* Queues jobs in order, and leaves the number in *count. Unless all went in, says why:
     * FW_REJECTED or FW_NO_MEMORY. Publishes with a sequentially consistent store. */
    fw_status (*push)(fw_queues *queues, fw_sender sender, const fw_job *jobs, size_t *count);

    fw_take *take;

    /* A job from another worker. NULL if workers keep none. */
    bool (*steal)(fw_worker_queues *thief, fw_worker_queues *victim, fw_job *job);

    /* For any thread: the next job, and the number of jobs, that no worker holds. */
    bool (*evict)(fw_queues *queues, fw_job *job);
    size_t (*size)(fw_queues *queues);

    /* Takes a job back if that is cheap. `worker` is the caller's, or NULL. */
    bool (*remove)(fw_queues *queues, fw_worker_queues *worker, fw_job job);

    bool takes_newest; /* of a worker's own submissions */
} fw_scheduler_table;

/* The head of each scheduler's own state. */
struct fw_queues {
    fw_fork_list *fork_list; /* if forks are central too */
    fw_deque *injectors;     /* if outside threads write to deques */
};

extern const fw_scheduler_table fw_central_scheduler, fw_steal_scheduler, fw_fifo_scheduler;

#endif

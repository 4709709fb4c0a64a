/* How a pool is set up. In every field zero means the default. */
#ifndef FORKWISE_OPTIONS_H
#define FORKWISE_OPTIONS_H

#include <forkwise/queue_kind.h>
#include <forkwise/status.h>
#include <forkwise/time.h>

typedef struct fw_pool fw_pool;
typedef void fw_function(void *arg);

/* A real zero, for max_spares, keep_alive, block_timeout and spin_us. */
#define FW_NONE (-1)
#define FW_MAX_THREADS 4096

typedef enum fw_switch { FW_DEFAULT, FW_ON, FW_OFF } fw_switch;

typedef enum fw_scheduler {
    FW_DEFAULT_SCHEDULER,
    FW_CENTRAL,  /* the executor: one locked queue */
    FW_STEAL,    /* work stealing: a worker runs its newest submission first */
    FW_FIFO,     /* async mode: as FW_STEAL, but its oldest first */
    FW_ADAPTIVE, /* as FW_STEAL, but small forks are plain calls while nobody wants them */
    FW_CHASE_LEV /* textbook work stealing, to compare with */
} fw_scheduler;

/* Such as "steal", and a line that describes it. Schedulers are numbered from 1, and both are NULL
 * past the last. */
FW_API const char *fw_scheduler_name(fw_scheduler scheduler);
FW_API const char *fw_scheduler_summary(fw_scheduler scheduler);

/* The order in which an idle worker tries the others. */
typedef enum fw_victim_order {
    FW_DEFAULT_VICTIMS, /* nearest if the pool has `distances`, and otherwise random */
    FW_RANDOM_VICTIMS,
    FW_NEAREST_VICTIMS /* by `distances`, or else by index */
} fw_victim_order;

/* Whose forks a join runs while it waits for a thief, once it has run its own task's. */
typedef enum fw_join_help {
    FW_HELP_DESCENDANTS, /* those of its task's thieves, of their thieves, and so on */
    FW_HELP_THIEF,       /* only those of the thief that it waits for */
    FW_HELP_NOBODY
} fw_join_help;

/* What becomes of a submission when the queue is full and no thread can be added. */
typedef enum fw_policy {
    FW_ABORT,          /* refuse it with FW_REJECTED */
    FW_CALLER_RUNS,    /* run it on the submitting thread */
    FW_DISCARD,        /* accept it and discard it */
    FW_DISCARD_OLDEST, /* discard the task that would run next, and try again */
    FW_BLOCK,          /* wait for room, for at most block_timeout */
    FW_CUSTOM          /* ask on_full for one of the others */
} fw_policy;

typedef enum fw_activity { FW_WORKING, FW_SEARCHING, FW_ASLEEP } fw_activity;

/* New fields go at the end, without padding. */
typedef struct fw_pool_options {
    fw_scheduler scheduler;
    int threads;     /* the most tasks running at once; default fw_usable_cpus() */
    int max_threads; /* central adds threads up to this when its queue is full; default threads */
    int max_spares;  /* seats for spare threads and outside callers; default 64 */
    fw_duration keep_alive; /* how long a surplus thread idles before it exits; default 10 s */

    fw_queue_kind queue;       /* central only */
    fw_policy when_full;       /* forks are never refused */
    size_t capacity;           /* the most waiting submissions; default unbounded */
    fw_duration block_timeout; /* for FW_BLOCK; default FW_FOREVER */

    fw_switch borrow_seats;   /* an outside FW_RUN starts on its own thread; default on, unless a
                                 thread hook or a stack size is set */
    fw_switch membarrier;     /* default on where the kernel allows it; off, each fork fences */
    fw_switch plain_blocking; /* a waiting worker neither helps nor gets a spare; default off */
    fw_switch count_forks;    /* count recorded forks, which slows them; default off */

    size_t stack_size; /* default 64 MiB of address space */
    const char *name;  /* threads are called NAME-INDEX; default "forkwise"; copied */

    /* threads x threads entries: row i holds worker i's distance to each worker. Thieves try near
     * victims first. Copied. */
    const unsigned *distances;

    void *context; /* passed to every callback below */
    /* Run on the worker's thread. The first `threads` start hooks end before creation returns. */
    void (*on_thread_start)(void *context, int worker);
    void (*on_thread_exit)(void *context, int worker);
    /* For FW_CUSTOM; runs on the submitting thread with no lock held. */
    fw_policy (*on_full)(void *context, fw_pool *pool);
    /* Receives each task failure that nobody observed; the default writes to stderr. */
    void (*on_error)(void *context, int error);
    /* For profilers: the worker changed activity. Calls for one worker never overlap. */
    void (*on_activity)(void *context, int worker, fw_activity activity);

    fw_switch block_signals; /* its threads block asynchronous signals; default off */

    /* Policies of stealing and waking. */
    int spin_us; /* the longest that an idle worker or a join spins before it sleeps; default 50 */
    fw_victim_order victims;
    int steal_batch; /* the most that one steal reserves of many forks, 1 to 128; default 8 */
    int wake_fanout; /* how many sleepers a worker wakes when it finds work, 1 to 64; default 4 */
    fw_join_help join_helps;

    size_t max_forks; /* unjoined forks that a worker records, at 128 bytes of address space each;
                         further ones are calls; default 131072 */

    /* Each of the first `threads` workers gets one of the creator's CPUs, a core each before any
     * core has two. Spares, outside callers and workers beyond the CPUs stay free. Default off. */
    fw_switch pin_threads;
    int reserved; /* must be 0 */
} fw_pool_options;

/* The smaller of the affinity mask and the cgroup CPU quota; at least 1. */
FW_API int fw_usable_cpus(void);

#endif

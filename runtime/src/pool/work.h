/* A submission that must hear of its fate. */
#ifndef FW_POOL_WORK_H
#define FW_POOL_WORK_H

#include "base/list.h"
#include "queues/job.h"

#include <forkwise/detail/atomic.h>

typedef struct fw_work fw_work;

/* For each time that the work is accepted, either `run` or `drop` is called once, with no lock
 * held, and that call is the pool's last touch of it. */
typedef struct fw_work_type {
    void (*run)(fw_work *work); /* under the pool's scope */
    /* `why` is FW_DISCARDED or FW_CANCELLED. False if the task had started or ended some other way,
     * so that it is not counted as one that never started. */
    bool (*drop)(fw_work *work, fw_status why);
    /* Optional. Whether the task has ended some other way, so that dropping it changes nothing. */
    bool (*is_stale)(fw_work *work);
    /* Called once for each fw_pool_prefer: may run the work ahead of its turn if `runs`. */
    void (*end_preference)(fw_work *work, bool runs);
    bool is_never_discarded;
} fw_work_type;

/* The places in which accepted work waits outside the scheduler's queues. */
typedef enum fw_line_name { FW_FOR_ROOM, FW_FOR_WORKER, FW_LINES } fw_line_name;

struct fw_work {
    const fw_work_type *type;
    fw_link link; /* the pool's, while it has the work */
    int priority;
    FW_ATOMIC(int16_t) runner; /* once started, its worker's index; or -1 */
    uint8_t line;              /* the pool's: one more than the line that it is in, or 0 */
    uint8_t preference;        /* the pool's: how strongly it is preferred already, or 0 */
};

static inline fw_job fw_job_of(fw_work *work) {
    return (fw_job){NULL, work};
}

/* NULL for a plain function. */
static inline fw_work *fw_work_of(fw_job job) {
    return job.function ? NULL : job.arg;
}

#endif

/* What a submission looks like in a queue. */
#ifndef FW_QUEUES_JOB_H
#define FW_QUEUES_JOB_H

#include <forkwise/options.h>

/* function(arg); or, with no function, `arg` is an fw_work that can also be dropped. */
typedef struct fw_job {
    fw_function *function;
    void *arg;
} fw_job;

#define FW_NO_JOB ((fw_job){NULL, NULL})

static inline bool fw_is_job(fw_job job) {
    return job.function || job.arg;
}

#endif

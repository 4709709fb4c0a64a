/* `steal` and `fifo` differ only in the end from which a worker takes its own submissions. */
#include "schedulers/split_forks.h"
#include "schedulers/submission_deques.h"

#define FORKS                                                                \
    {FW_SPLIT_FORKS, .worker_size = sizeof(fw_split), .init = fw_split_init, \
     .fork = fw_split_fork, .join = fw_split_join}

const fw_scheduler_table fw_steal_scheduler = {
    "steal", "work stealing; a worker runs its newest submission first", FORKS, FW_NEWEST_FIRST};

const fw_scheduler_table fw_fifo_scheduler = {
    "fifo", "work stealing in async mode: a worker runs its oldest submission first", FORKS,
    FW_OLDEST_FIRST};

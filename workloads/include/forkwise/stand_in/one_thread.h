/* What the stand-ins that run on one thread share. */
#ifndef FORKWISE_STAND_IN_ONE_THREAD_H
#define FORKWISE_STAND_IN_ONE_THREAD_H

#include <forkwise/stand_in/library.h>

#define fw_worker_index() 0
#define fw_worker_count(pool) ((void)(pool), 1)
#define fw_for fw_stand_in_for
#define fw_reduce fw_stand_in_reduce

#endif

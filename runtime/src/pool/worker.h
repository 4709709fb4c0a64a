/* The one worker loop. */
#ifndef FW_POOL_WORKER_H
#define FW_POOL_WORKER_H

#include "pool/pool.h"

/* A new thread's life: it begins asleep, and returns when it must exit. */
void fw_work_at(fw_seat *seat);

/* The pool's last look, for its fw_idle. */
bool fw_pool_may_have_work(fw_idle *idle, bool is_final);

#endif

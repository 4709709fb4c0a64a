/* What a pool's threads take from the pool's creator. A thread would otherwise take it from
 * whoever causes its start, which may be any submitter. */
#ifndef FW_BASE_INHERITANCE_H
#define FW_BASE_INHERITANCE_H

#include "base/cpu_count.h"
#include "base/float_mode.h"

#include <signal.h>

typedef struct fw_inheritance {
    fw_cpus cpus;
    sigset_t blocked_signals;
    fw_float_mode float_mode;
} fw_inheritance;

/* The calling thread's. With `for_process`, the CPUs are those that the process was given. */
void fw_inheritance_capture(fw_inheritance *inheritance, bool for_process);

/* For a new thread, which has asynchronous signals blocked and keeps them so if `keeps_blocked`.
 * Failure is harmless. */
void fw_inheritance_apply(const fw_inheritance *inheritance, bool keeps_blocked);

#endif

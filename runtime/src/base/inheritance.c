#include "base/inheritance.h"

#include <pthread.h>

void fw_inheritance_capture(fw_inheritance *inheritance, bool for_process) {
    (for_process ? fw_process_cpus : fw_thread_cpus)(&inheritance->cpus);
    pthread_sigmask(SIG_BLOCK, NULL, &inheritance->blocked_signals);
    inheritance->float_mode = fw_float_mode_get();
}

void fw_inheritance_apply(const fw_inheritance *inheritance, bool keeps_blocked) {
    sched_setaffinity(0, sizeof inheritance->cpus.mask, inheritance->cpus.mask);
    fw_float_mode_set(inheritance->float_mode);
    if (!keeps_blocked) pthread_sigmask(SIG_SETMASK, &inheritance->blocked_signals, NULL);
}

#include "base/barrier.h"

static void run_locked(fw_barrier *barrier) {
    fw_instant began = fw_now();
    uint64_t number = fw_load(&barrier->started, FW_RELAXED) + 1;
    fw_store(&barrier->started, number, FW_RELAXED);
    bool has_run = fw_heavy_barrier();
    if (has_run) fw_store(&barrier->finished, number, FW_RELEASE);
    fw_store(&barrier->is_broken, !has_run, FW_RELAXED);
    /* Optional barriers then take at most half the time, however many cores make them slow. */
    fw_instant ended = fw_now();
    fw_duration rest = ended - began;
    barrier->rested_at = ended + (rest < 100 * FW_MICROSECOND ? rest : 100 * FW_MICROSECOND);
}

void fw_barrier_run(fw_barrier *barrier) {
    uint64_t stamp = fw_barrier_stamp(barrier);
    fw_lock_acquire(&barrier->lock);
    if (!fw_barrier_has_passed(barrier, stamp)) run_locked(barrier);
    fw_lock_release(&barrier->lock);
}

void fw_barrier_try(fw_barrier *barrier) {
    if (!fw_lock_try(&barrier->lock)) return;
    if (fw_now() >= barrier->rested_at) run_locked(barrier);
    fw_lock_release(&barrier->lock);
}

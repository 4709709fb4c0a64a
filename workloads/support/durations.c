#include "durations.h"

#include <errno.h>
#include <time.h>

/* Two readings of the clock are tens of ns apart, unless the thread lost its CPU between. */
enum { USUAL_STEP_NS = 100, LONGEST_STEP_NS = 5000 };

/* Goes by the clock, since a calibrated loop would give each process a different amount of work.
 * Time off the CPU does not count, or more threads than cores would seem to speed things up. */
void spin_for(int64_t ns) {
    int64_t before = fw_now();
    for (int64_t step = LONGEST_STEP_NS; ns > 0;) {
        int64_t now = fw_now();
        if (now - before < LONGEST_STEP_NS) ns -= now - before;
        if (now - before < step) step = now - before;
        before = now;
        /* The first reading cost a step too, and the next would overshoot by half of one. */
        if (ns < step + step / 2 && step < USUAL_STEP_NS) return;
    }
}

void sleep_for(int64_t ns) {
    struct timespec left = {.tv_sec = ns / FW_SECOND, .tv_nsec = ns % FW_SECOND};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}

const char *expect_size_leaves(fw_trial *trial) {
    fw_trial_count(trial, "leaves", (double)trial->size);
    trial->expected = (uint64_t)trial->size;
    return NULL;
}

void work_in_a_loop(fw_trial *trial) {
    for (int64_t i = 0; i < trial->size; i++) work_for(trial->threshold);
    trial->answer = (uint64_t)trial->size;
}

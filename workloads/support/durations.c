#include "durations.h"

#include <errno.h>
#include <time.h>

/* Two readings of the clock are tens of ns apart, unless the thread lost its CPU between. */
enum { LONGEST_STEP_NS = 5000 };

/* Goes by the clock, since a calibrated loop would give each process a different amount of work.
 * Time off the CPU does not count, or more threads than cores would seem to speed things up. */
void spin_for(int64_t ns) {
    int64_t before = fw_now();
    while (ns > 0) {
        int64_t now = fw_now();
        if (now - before < LONGEST_STEP_NS) ns -= now - before;
        before = now;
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

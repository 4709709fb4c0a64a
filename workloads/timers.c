/* Timers that are to be cancelled lie scattered over a distant hour, like timeouts that never come.
 * The others are due within a millisecond, so that little of a run is spent waiting. */
#include "support/submitting.h"
#include "support/tally.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HOUR (3600 * FW_SECOND)

static fw_future **distant;
static int64_t *due; /* by the number of a timer that fires */
static int64_t firing;
static atomic_bool fired_early;
static bool weighed;

static int fire(void *argument, void **value) {
    (void)value;
    uintptr_t number = (uintptr_t)argument;
    if (fw_now() < due[number]) fired_early = true;
    tally_task(number);
    return 0;
}

static int never(void *argument, void **value) {
    (void)argument, (void)value;
    fired_early = true;
    return 0;
}

/* Schedules `count` distant timers, and between them `near` that fire. */
static fw_status schedule(fw_trial *trial, int64_t count, int64_t near) {
    uint64_t random = trial->seed;
    fw_status status = FW_OK;
    for (int64_t i = 0; i < count && status == FW_OK; i++) {
        fw_duration delay = HOUR + (fw_duration)(fw_random(&random) % HOUR);
        status = fw_schedule(trial->pool, &distant[i], &(fw_action){.function = never}, delay);
        if (status != FW_OK || near-- <= 0) continue;
        due[near] = fw_now() + (fw_duration)(fw_random(&random) % FW_MILLISECOND);
        status = fw_schedule_at(
            trial->pool, NULL, &(fw_action){.function = fire, .arg = as_argument(near)}, due[near]);
    }
    return status;
}

/* Returns how many were cancelled. */
static uint64_t cancel(int64_t count) {
    uint64_t cancelled = 0;
    for (int64_t i = 0; i < count && distant[i]; i++) {
        cancelled += fw_future_cancel(distant[i]) == FW_OK;
        fw_future_release(distant[i]);
        distant[i] = NULL;
    }
    return cancelled;
}

static double resident_bytes(void) {
    char line[128] = "", *second_number;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) return 0;
    if (!fgets(line, sizeof line, file)) line[0] = '\0';
    fclose(file);
    (void)strtod(line, &second_number);
    return strtod(second_number, NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* Before any run, while the process has no freed memory to reuse. */
static void weigh(fw_trial *trial) {
    double before = resident_bytes();
    if (schedule(trial, trial->size, 0) == FW_OK)
        fw_trial_count(trial, "bytes_per_timer", (resident_bytes() - before) / (double)trial->size);
    cancel(trial->size);
    weighed = true;
}

static const char *setup(fw_trial *trial) {
    firing = trial->parameters[0] ? 0 : trial->size / 2;
    distant = fw_trial_alloc(trial, (size_t)trial->size, sizeof(fw_future *));
    due = fw_trial_alloc(trial, (size_t)firing, sizeof *due);
    weighed = false;
    fired_early = false;
    return expect_size_tasks(trial);
}

static void reset(fw_trial *trial) {
    if (!weighed) weigh(trial);
    tally_open(firing, 1);
}

static fw_status run(fw_trial *trial) {
    fw_status status = schedule(trial, trial->size - firing, firing);
    trial->answer = cancel(trial->size - firing) + (uint64_t)firing;
    if (status == FW_OK) tally_wait();
    return status;
}

static const char *check(fw_trial *trial) {
    return fired_early ? "a timer fired early" : tally_check(trial);
}

FW_WORKLOAD(.name = "timers", .summary = "schedules timers, cancels half and lets the rest fire",
            .style = FW_SUBMITTING, .size_unit = "timers", .size = {100000, 1, 0},
            .parameters = {{.name = "cancel",
                            .summary = "how many are cancelled",
                            .choices = "half,all"}},
            .setup = setup, .reset = reset, .run = run, .check = check)

/* Open-loop arrivals: each task is timed from when it should have been submitted, so a pool that
 * holds up its submitter is charged for the tasks that were kept waiting behind. */
#include "support/durations.h"
#include "support/submitting.h"
#include "support/tally.h"

#include <math.h>

/* A sleep overshoots by up to this much; the rest of a gap is spent yielding. */
enum { SLEEP_MARGIN_NS = 200000 };

static int64_t task_ns, started_at;
static int64_t *due, *waits; /* by task number; the highest arrives first */

static void task(void *argument) {
    uintptr_t number = (uintptr_t)argument;
    waits[number] = fw_now() - (started_at + due[number]);
    work_for(task_ns);
    tally_task(number);
}

static void wait_until(int64_t time) {
    for (int64_t left; (left = time - fw_now()) > 0;) {
        if (left > SLEEP_MARGIN_NS)
            sleep_for(left - SLEEP_MARGIN_NS);
        else
            sched_yield();
    }
}

static const char *setup(fw_trial *trial) {
    task_ns = trial->threshold;
    due = trial->state = fw_trial_alloc(trial, (size_t)trial->size, sizeof *due);
    waits = fw_trial_alloc(trial, (size_t)trial->size, sizeof *waits);
    uint64_t random = trial->seed;
    double time = 0;
    for (int64_t number = trial->size; number-- > 0;) {
        double uniform = (double)(fw_random(&random) >> 11) * 0x1p-53;
        time -= log(1 - uniform) * (double)trial->parameters[0];
        due[number] = (int64_t)time;
    }
    return expect_size_tasks(trial);
}

static void reset(fw_trial *trial) {
    tally_open(trial->size, 1);
}

static fw_status run(fw_trial *trial) {
    uint64_t refusals = 0;
    started_at = fw_now();
    for (int64_t number = trial->size; number-- > 0;) {
        wait_until(started_at + due[number]);
        fw_status status = submit_until_accepted(trial->pool, task, as_argument(number), &refusals);
        if (status != FW_OK) return status;
    }
    tally_wait();
    trial->answer = (uint64_t)trial->size;
    return FW_OK;
}

static void report(fw_trial *trial) {
    report_waits(trial, waits, (size_t)trial->size);
}

FW_WORKLOAD(.name = "latency", .summary = "tasks arrive at random: how long until each starts",
            .style = FW_SUBMITTING, .size_unit = "tasks", .size = {1000, 1, 0}, TASK_DURATION(1000),
            .parameters = {{.name = "interval_ns",
                            .summary = "the mean time between arrivals",
                            .integers = {50000, 0, FW_SECOND}}},
            .setup = setup, .reset = reset, .run = run, .check = tally_check, .report = report)

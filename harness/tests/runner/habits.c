/* A workload with one of the habits by which real code misleads a harness. */
#include <forkwise/workload.h>

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

enum { NONE, EXPECT_ZERO, SLOW_START, THREADS, LATE_THREADS, MOVE };

enum { HABIT, STEAL_BATCH, RESET_MS };

static int runs, cpus_of_thread;

static int own_cpus(void) {
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    return CPU_COUNT(&set);
}

static void *helper(void *unused) {
    cpus_of_thread = own_cpus();
    for (int64_t end = fw_now() + FW_MILLISECOND; fw_now() < end;) continue;
    return unused;
}

static const char *setup(fw_trial *trial) {
    trial->expected = trial->parameters[HABIT] != EXPECT_ZERO;
    fw_trial_count(trial, "cpus_at_setup", own_cpus());
    return NULL;
}

static fw_status run(fw_trial *trial) {
    const int64_t habit = trial->parameters[HABIT];
    if (++runs == 1 && habit == SLOW_START) poll(NULL, 0, 50);
    if (habit == THREADS || (habit == LATE_THREADS && runs > 1)) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, helper, NULL) != 0) return FW_NO_THREAD;
        pthread_join(thread, NULL);
    }
    if (habit == MOVE) {
        cpu_set_t all;
        memset(&all, 0xff, sizeof all);
        sched_setaffinity(0, sizeof all, &all);
    }
    trial->answer = trial->expected;
    return FW_OK;
}

static void reset(fw_trial *trial) {
    if (trial->parameters[RESET_MS] > 0) poll(NULL, 0, (int)trial->parameters[RESET_MS]);
}

static void report(fw_trial *trial) {
    fw_trial_count(trial, "runs", runs);
    fw_trial_count(trial, "cpus_of_thread", cpus_of_thread);
}

FW_WORKLOAD(.name = "habits", .setup = setup, .reset = reset, .run = run, .report = report,
            .parameters = {{.name = "habit",
                            .choices = "none,expect-zero,slow-start,threads,late-threads,move"},
                           {.name = "steal_batch"},
                           {.name = "reset_ms"}})

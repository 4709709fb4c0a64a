/* Shows that each of a run's tasks ran once, and lets the submitter wait for the last, with no
 * cache line written by two threads. It needs nothing from the pool, so every peer pays the same.
 *
 * Each thread counts its tasks and adds up a hash of their numbers. Only near the end, after the
 * last task of every source has run, do threads look at each other's counts. */
#ifndef WORKLOADS_TALLY_H
#define WORKLOADS_TALLY_H

#include <forkwise/workload.h>

/* Before a run whose `tasks` are submitted by `sources` threads. */
void tally_open(int64_t tasks, int sources);

/* The last act of the task with this number. Each source numbers its tasks downwards, and the
 * numbers below `sources` are those submitted last. */
void tally_task(uint64_t number);

/* Sleeps until as many tasks have run as were announced. */
void tally_wait(void);

/* For fw_workload.check: whether they were the numbers 0 to tasks-1. Once after each run. */
const char *tally_check(fw_trial *trial);

#endif

/* The programs that a machine can run. They are C, and are compiled as the runtime is. */
#ifndef SIM_PROGRAMS_PROGRAMS_H
#define SIM_PROGRAMS_PROGRAMS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each gives the name with that index, or NULL past the last. The schedulers are the runtime's and
 * then the yardsticks. */
const char *sim_scenario_name(size_t index);
const char *sim_scheduler_name(size_t index);

/* A yardstick runs only the scenarios of its own kind. */
bool sim_can_run(const char *scenario, const char *scheduler);

/* Pool options. The check returns NULL, or what is wrong. */
const char *sim_check_option(const char *name, const char *value);
void sim_set_option(const char *name, const char *value);

typedef struct sim_trial {
    const char *scenario, *scheduler;
    int threads;
    int repeat;                /* how many times the scenario's usual number of runs */
    const unsigned *distances; /* for victims=nearest; or NULL */
} sim_trial;

typedef struct sim_outcome {
    int runs;
    double work;        /* of all timed runs, in ns */
    bool is_only_forks; /* the work is a nominal nanosecond for each fork, not host_work */
} sim_outcome;

/* Starts the threads, warms up and times the runs. Once for each process. */
sim_outcome sim_run(const sim_trial *trial);

/* Measures the machine's costs with two threads, and reports each in ns. Once for each process. */
void sim_probe(void (*report)(const char *cost, double ns));

#ifdef __cplusplus
}
#endif

#endif

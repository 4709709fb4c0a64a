/* The interface between a workload and the forkwise command. Built-in workloads and yours use the
 * same one: a C or C++ file that includes this header and ends with one FW_WORKLOAD. */
#ifndef FORKWISE_WORKLOAD_H
#define FORKWISE_WORKLOAD_H

#include <forkwise.h>

enum { FW_MAX_PARAMETERS = 8 };

/* One point of an experiment: what a workload is asked to do, and where it leaves its answer. */
typedef struct fw_trial {
    int64_t size;
    int64_t threshold;
    /* In the order declared: an integer's value, or the position of the chosen word. */
    int64_t parameters[FW_MAX_PARAMETERS];
    uint64_t seed;
    unsigned threads;
    fw_pool *pool; /* NULL during setup and teardown, and when the run is serial */
    void *state;   /* the workload's own */

    /* Setup sets `expected` and each run sets `answer`; they are compared after every run. A result
     * that is more than a number leaves both alone and has a `check`. */
    uint64_t expected;
    uint64_t answer;
    /* The same for a floating-point result. They may differ by the workload's tolerance. */
    double expected_real;
    double answer_real;

    /* As `parameters`: each one's value as a number, and as text. A file's text is its path. */
    double reals[FW_MAX_PARAMETERS];
    const char *texts[FW_MAX_PARAMETERS];
} fw_trial;

/* The integers a workload accepts. A `max` of 0 means no upper limit. */
typedef struct fw_integers {
    int64_t usual; /* the default */
    int64_t min;
    int64_t max;
} fw_integers;

typedef enum fw_parameter_kind { FW_INTEGER, FW_REAL, FW_TEXT, FW_FILE } fw_parameter_kind;

/* A further axis of an experiment: one of some words, or else a value of its kind. */
typedef struct fw_parameter {
    const char *name;
    const char *summary;
    const char *choices; /* such as "random,sorted"; the first is the default */
    fw_integers integers;
    fw_parameter_kind kind;
    const char *usual; /* the default of any other kind, as text; NULL if it must be given */
} fw_parameter;

typedef enum fw_workload_style {
    FW_FORK_JOIN, /* only FW_RUN and the parallel loops: the caller is one of the pool's threads */
    FW_SUBMITTING /* anything else: the caller stays outside the pool */
} fw_workload_style;

/* Only `run` and `serial` are timed. Every function but `run` may be left out. */
typedef struct fw_workload {
    const char *name;
    const char *summary;
    fw_workload_style style;
    const char *size_unit;
    fw_integers size;
    /* NULL: it has no threshold. "ns": the threshold is how long a task lasts, so it is part of the
     * job, `serial` gets it too, and tuning leaves it alone. */
    const char *threshold_unit;
    fw_integers threshold;
    fw_parameter parameters[FW_MAX_PARAMETERS];

    /* Builds the input, once. Returns NULL, or why this trial cannot run. */
    const char *(*setup)(fw_trial *trial);
    /* Before every run: restores whatever a run changes. */
    void (*reset)(fw_trial *trial);
    /* One whole parallel run on trial->pool. */
    fw_status (*run)(fw_trial *trial);
    /* The best plain code for the same job, against which speed-up is measured. */
    void (*serial)(fw_trial *trial);
    /* After every run. Returns NULL, or what is wrong with the result. */
    const char *(*check)(fw_trial *trial);
    /* After the last run, while the pool still exists: the place for fw_trial_count. */
    void (*report)(fw_trial *trial);
    /* After the pool has gone, even if setup failed. */
    void (*teardown)(fw_trial *trial);

    /* How far answer_real may be from expected_real, as a share of that. */
    double tolerance;
} fw_workload;

/* Adds a column to the results, or replaces its value. Call it from the workload's own functions
 * above, not from a task. */
FW_API void fw_trial_count(fw_trial *trial, const char *name, double value);

/* Zeroed memory that starts on a cache line of its own and is freed after teardown. If there is
 * not enough, the trial ends there and says so. Not from a task either. */
FW_API void *fw_trial_alloc(fw_trial *trial, size_t count, size_t size);

/* The next number of a seeded sequence (SplitMix64). Start `*state` at trial->seed. */
static inline uint64_t fw_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* One source file is compiled several times, with a stand-in for the task macros in all but the
 * first; the stand-in says which build it makes. */
typedef enum fw_workload_build {
    FW_BUILD_PARALLEL,
    FW_BUILD_CALLS, /* a fork is a call */
    FW_BUILD_TRACED /* a fork is a call, and the time between forks and joins is recorded */
} fw_workload_build;

#ifndef FW_THIS_BUILD
#define FW_THIS_BUILD FW_BUILD_PARALLEL
#endif

FW_API void fw_workload_register(const fw_workload *workload, fw_workload_build build);

/* FW_WORKLOAD(.name = "mine", .run = run, ...) */
#define FW_WORKLOAD(...)                                                   \
    static const fw_workload fw_this_workload = {__VA_ARGS__};             \
    __attribute__((constructor)) static void fw_register_this_file(void) { \
        fw_workload_register(&fw_this_workload, FW_THIS_BUILD);            \
    }

#endif

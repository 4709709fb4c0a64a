/* The scenarios on the runtime, through its public interface. */
#include "programs/runner.h"

#include <forkwise.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *pool_scheduler_name(size_t index) {
    return fw_scheduler_name((fw_scheduler)(index + 1));
}

/* --- Options --- */

static fw_pool_options options;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The word's place in the list, counted from `first`. */
static int choice(const char *word, const char *const *words, int first, const char **fault,
                  const char *otherwise) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0) return first + i;
    *fault = otherwise;
    return 0;
}

/* The pool refuses one that is out of its range. To the pool, 0 would mean the default. */
static int number(const char *text, const char **fault) {
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < 0 || value > INT_MAX) *fault = "it is a whole number";
    return value == 0 ? FW_NONE : (int)value;
}

static const char *set_option(fw_pool_options *in, const char *name, const char *value) {
    const char *fault = NULL;
    if (strcmp(name, "membarrier") == 0)
        in->membarrier = choice(value, WORDS("on", "off"), FW_ON, &fault, "it is on or off");
    else if (strcmp(name, "borrow_seats") == 0)
        in->borrow_seats = choice(value, WORDS("on", "off"), FW_ON, &fault, "it is on or off");
    else if (strcmp(name, "victims") == 0)
        in->victims = choice(value, WORDS("random", "nearest"), FW_RANDOM_VICTIMS, &fault,
                             "it is random or nearest");
    else if (strcmp(name, "join_helps") == 0)
        in->join_helps = choice(value, WORDS("descendants", "thief", "nobody"), FW_HELP_DESCENDANTS,
                                &fault, "it is descendants, thief or nobody");
    else if (strcmp(name, "spin_us") == 0)
        in->spin_us = number(value, &fault);
    else if (strcmp(name, "steal_batch") == 0)
        in->steal_batch = number(value, &fault);
    else if (strcmp(name, "wake_fanout") == 0)
        in->wake_fanout = number(value, &fault);
    else if (strcmp(name, "max_forks") == 0)
        in->max_forks = (size_t)number(value, &fault);
    else
        fault = "there is no such setting";
    return fault;
}

const char *sim_check_option(const char *name, const char *value) {
    return set_option(&(fw_pool_options){0}, name, value);
}

void sim_set_option(const char *name, const char *value) {
    set_option(&options, name, value);
}

/* Every task reads this and only the caller writes it, between runs. */
static struct {
    _Alignas(128) fw_pool *pool;
    double ns;
} common;

static void require(fw_status status) {
    if (status != FW_OK) host_fail(fw_strerror(status));
}

static void start(const sim_trial *trial) {
    for (size_t i = 0; pool_scheduler_name(i); i++)
        if (strcmp(pool_scheduler_name(i), trial->scheduler) == 0)
            options.scheduler = (fw_scheduler)(i + 1);
    options.threads = trial->threads;
    if (options.victims == FW_NEAREST_VICTIMS) options.distances = trial->distances;
    require(fw_pool_create(&common.pool, &options));
}

/* An unchanged value is not stored, which would take its line from every reader. */
static void set_duration(double ns) {
    if (*(volatile double *)&common.ns != ns) *(volatile double *)&common.ns = ns;
}

/* --- Forks --- */

FW_VOID_TASK(visit, (shape *, split), (node, parent)) {
    node forked, called;
    if (!split(parent, &forked, &called)) return;
    FW_HANDLE(visit) child;
    FW_FORK(child, visit, split, forked);
    FW_CALL(visit, split, called);
    FW_JOIN(child, visit);
}

static void tree(shape *split, node root) {
    require(FW_RUN(common.pool, NULL, visit, split, root));
}

FW_VOID_TASK(leaf, (double, ns)) {
    host_work(ns);
}

FW_VOID_TASK(fork_leaves, (size_t, count), (double, ns)) {
    FW_HANDLE(leaf) leaves[count];
    for (size_t i = 0; i < count; i++) FW_FORK(leaves[i], leaf, ns);
    for (size_t i = 0; i < count; i++) FW_JOIN(leaves[i], leaf);
}

static void fan(size_t leaves, double ns) {
    require(FW_RUN(common.pool, NULL, fork_leaves, leaves, ns));
}

FW_TASK(uint64_t, fibonacci, (int, n)) {
    if (n < 2) return (uint64_t)n;
    host_charge_fork();
    FW_HANDLE(fibonacci) left;
    FW_FORK(left, fibonacci, n - 1);
    uint64_t right = FW_CALL(fibonacci, n - 2);
    return FW_JOIN(left, fibonacci) + right;
}

static uint64_t fib(int n) {
    uint64_t value = 0;
    require(FW_RUN(common.pool, &value, fibonacci, n));
    return value;
}

/* --- Loops and submissions --- */

static void work_on_range(void *context, size_t begin, size_t end) {
    (void)context;
    host_work((double)(end - begin) * common.ns);
}

static void loop(size_t indices, double ns) {
    set_duration(ns);
    require(fw_for(common.pool, 0, indices, FW_AUTO_GRAIN, work_on_range, NULL));
}

static void submit_chain(size_t length);

static void run_link(void *length) {
    host_work(common.ns);
    if ((size_t)length > 1) submit_chain((size_t)length - 1);
}

static void submit_chain(size_t length) {
    require(
        fw_execute(common.pool, run_link, (void *)length)); /* NOLINT(performance-no-int-to-ptr) */
}

static void chains(size_t count, size_t length, double ns) {
    set_duration(ns);
    for (size_t i = 0; i < count; i++) submit_chain(length);
    require(fw_pool_wait_idle(common.pool, FW_FOREVER));
}

const runner pool_runner = {start, tree, fan, fib, loop, chains};

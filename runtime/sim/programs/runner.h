/* A runner carries out the kinds of work that the scenarios are made of. The runtime's pool is one
 * runner, and each yardstick is another. */
#ifndef SIM_PROGRAMS_RUNNER_H
#define SIM_PROGRAMS_RUNNER_H

#include "programs/host.h"
#include "programs/programs.h"

#include <stdint.h>

/* A node of a binary tree of tasks. */
typedef struct node {
    uint64_t size, seed;
} node;

/* Does a node's own work. If it has children, gives the one to fork and the one to call. */
typedef bool shape(node parent, node *forked, node *called);

/* What a runner cannot do is NULL. */
typedef struct runner {
    void (*start)(const sim_trial *trial);

    void (*tree)(shape *split, node root);
    /* One task forks every leaf, and joins the oldest first. */
    void (*fan)(size_t leaves, double ns);
    /* With a fork for each call that is not a leaf. */
    uint64_t (*fib)(int n);

    void (*loop)(size_t indices, double ns);

    /* Submits the first task of each chain, which submits the next. Waits for them all. */
    void (*chains)(size_t count, size_t length, double ns);
} runner;

extern const runner pool_runner, textbook_runner, team_runner;

/* The name of one of the runtime's schedulers, or NULL past the last. */
const char *pool_scheduler_name(size_t index);

#endif

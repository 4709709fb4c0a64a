/* The `join` parameter of the workloads that fork many children at once. */
#ifndef WORKLOADS_JOIN_ORDER_H
#define WORKLOADS_JOIN_ORDER_H

#define JOIN_ORDER_PARAMETER \
    {.name = "join", .summary = "which fork is joined first", .choices = "newest,oldest"}

/* Joins handles[0..count) and adds their results to `total`. */
#define JOIN_AND_ADD(total, handles, count, task, oldest_first)                           \
    do {                                                                                  \
        if (oldest_first) {                                                               \
            for (int at = 0; at < (count); at++) (total) += FW_JOIN((handles)[at], task); \
        } else {                                                                          \
            for (int at = (count); at-- > 0;) (total) += FW_JOIN((handles)[at], task);    \
        }                                                                                 \
    } while (0)

#endif

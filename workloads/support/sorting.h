/* The input, the check and the serial kernels of the two sorts. */
#ifndef WORKLOADS_SORTING_H
#define WORKLOADS_SORTING_H

#include <forkwise/workload.h>

typedef struct sort_state {
    uint64_t *keys;
    uint64_t *original;
    uint64_t fingerprint; /* of the multiset of keys */
} sort_state;

#define SORTING_FIELDS                                                             \
    .size_unit = "elements", .size = {100000, 1, 0}, .threshold_unit = "elements", \
    .threshold = {1000, 1, 0},                                                     \
    .parameters = {{.name = "input",                                               \
                    .summary = "the order of the keys before sorting",             \
                    .choices = "random,sorted,reversed,equal"}},                   \
    .reset = restore_keys, .serial = sort_all_keys, .check = check_keys

/* Leaves a sort_state in trial->state. */
const char *setup_keys(fw_trial *trial);
void restore_keys(fw_trial *trial);
void sort_all_keys(fw_trial *trial);
const char *check_keys(fw_trial *trial);

/* After a partition, [0, low_end) and [high_begin, count) remain to be sorted. */
typedef struct key_split {
    size_t low_end;
    size_t high_begin;
} key_split;

key_split partition_keys(uint64_t *keys, size_t count);
void sort_keys(uint64_t *keys, size_t count);
void merge_keys(uint64_t *out, const uint64_t *a, size_t a_count, const uint64_t *b,
                size_t b_count);

#endif

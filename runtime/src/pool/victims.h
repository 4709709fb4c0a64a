/* The order in which a searching worker tries the other seats. */
#ifndef FW_POOL_VICTIMS_H
#define FW_POOL_VICTIMS_H

#include "pool/pool.h"

/* It goes round and round. */
typedef struct fw_victims {
    fw_seat *seat;
    int count, next;
    int untried; /* in the first round */
} fw_victims;

/* A number below `limit`. */
static inline unsigned fw_random_below(fw_seat *seat, size_t limit) {
    seat->random = seat->random * 1664525U + 1013904223U;
    return (unsigned)((uint64_t)seat->random * limit >> 32);
}

fw_victims fw_victims_begin(fw_seat *seat);

/* It yields the seat itself once in each round. */
fw_seat *fw_victims_next(fw_victims *victims);

/* For FW_NEAREST_VICTIMS: the first `threads` seats, nearest first. NULL when out of memory. */
uint16_t *fw_victims_by_distance(const fw_pool_options *options, int self);

#endif

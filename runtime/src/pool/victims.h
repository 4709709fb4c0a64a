/* The order in which a searching worker tries the other seats. */
#ifndef FW_POOL_VICTIMS_H
#define FW_POOL_VICTIMS_H

#include "pool/pool.h"

typedef struct fw_victims {
    fw_seat *seat;
    unsigned tried;
    int untried; /* until it has made as many tries as there are other seats */
} fw_victims;

/* A number below `limit`. */
static inline unsigned fw_random_below(fw_seat *seat, size_t limit) {
    seat->random = seat->random * 1664525U + 1013904223U;
    return (unsigned)((uint64_t)seat->random * limit >> 32);
}

/* Whether it has tried for long enough to settle for small forks. A brief spin never has, so a
 * worker that has been woken is hungry from the start. */
static inline bool fw_is_hungry(const fw_victims *victims) {
    enum { TRIES_FOR_EACH_SEAT = 8, MOST_TRIES = 100 };
    const fw_seat *seat = victims->seat;
    return seat->was_woken || victims->tried > MOST_TRIES ||
           victims->tried > TRIES_FOR_EACH_SEAT * (unsigned)(seat->pool->options.threads - 1);
}

fw_victims fw_victims_begin(fw_seat *seat);

/* It never ends. NULL if there is no other seat. */
fw_seat *fw_victims_next(fw_victims *victims);

/* For FW_NEAREST_VICTIMS: the first `threads` seats, `self` and then the nearest. NULL when out of
 * memory. */
uint16_t *fw_victims_by_distance(const fw_pool_options *options, int self);

#endif

#include "pool/victims.h"

#include <stdlib.h>

fw_victims fw_victims_begin(fw_seat *seat) {
    return (fw_victims){seat, 0, fw_seat_count(seat->pool) - 1};
}

/* A random order must be new at each step: in a cyclic one, a seat that follows another with work
 * is passed over. The nearest go first, but every other try is random, or work would take a whole
 * round of tries to reach a distant core. */
fw_seat *fw_victims_next(fw_victims *victims) {
    fw_seat *seat = victims->seat;
    int others = fw_seat_count(seat->pool) - 1, threads = seat->pool->options.threads;
    if (others == 0) return NULL;
    victims->untried -= victims->untried > 0;
    unsigned tried = victims->tried++;
    if (!seat->victims || tried % 2) {
        int index = (int)fw_random_below(seat, (size_t)others);
        return seat->pool->seats[index + (index >= seat->index)];
    }
    int place = 1 + (int)(tried / 2 % (unsigned)others);
    return seat->pool->seats[place < threads ? seat->victims[place] : place];
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Without a matrix, seats with near indices count as near. */
static unsigned distance(const fw_pool_options *options, int self, int other) {
    return options->distances ? options->distances[(size_t)self * options->threads + other]
                              : (unsigned)abs(self - other);
}

/* Equally distant seats are tried from the next index on, so that thieves start on different ones.
 */
uint16_t *fw_victims_by_distance(const fw_pool_options *options, int self) {
    int count = options->threads;
    uint64_t *keys = malloc((size_t)count * sizeof *keys);
    uint16_t *victims = keys ? malloc((size_t)count * sizeof *victims) : NULL;
    if (victims) {
        for (int step = 0; step < count; step++)
            keys[step] =
                (uint64_t)distance(options, self, (self + step) % count) << 16 | (uint64_t)step;
        qsort(keys + 1, (size_t)count - 1, sizeof *keys, compare_keys);
        for (int i = 0; i < count; i++) victims[i] = (uint16_t)((self + (uint16_t)keys[i]) % count);
    }
    free(keys);
    return victims;
}

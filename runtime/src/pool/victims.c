#include "pool/victims.h"

#include <stdlib.h>

fw_victims fw_victims_begin(fw_seat *seat) {
    int count = fw_seat_count(seat->pool);
    int first = seat->victims ? 0 : (int)fw_random_below(seat, (size_t)count);
    return (fw_victims){seat, count, first, count};
}

fw_seat *fw_victims_next(fw_victims *victims) {
    fw_seat *seat = victims->seat;
    int index = victims->next++;
    if (victims->next == victims->count) {
        victims->next = 0;
        victims->count = fw_seat_count(seat->pool);
    }
    victims->untried -= victims->untried > 0;
    bool is_ordered = seat->victims && index < seat->pool->options.threads;
    return seat->pool->seats[is_ordered ? seat->victims[index] : index];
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
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
        for (int i = 0; i < count; i++) victims[i] = (uint16_t)((self + (uint16_t)keys[i]) % count);
    }
    free(keys);
    return victims;
}

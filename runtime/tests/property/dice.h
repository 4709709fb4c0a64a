/* Seeded random choices (SplitMix64). */
#ifndef FW_TESTS_DICE_H
#define FW_TESTS_DICE_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t dice;

static inline uint64_t roll(dice *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint32_t below(dice *state, uint32_t limit) {
    return (uint32_t)((roll(state) >> 32) * limit >> 32);
}

static inline bool one_in(dice *state, uint32_t count) {
    return below(state, count) == 0;
}

#endif

/* The smaller and the larger of two sizes or counts. */
#ifndef FW_BASE_MINMAX_H
#define FW_BASE_MINMAX_H

#include <stdint.h>

static inline uint64_t fw_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t fw_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#endif

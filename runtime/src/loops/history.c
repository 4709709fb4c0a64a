#include "loops/history.h"

/* Two functions that pushed each other out would both be unknown for ever, so a set has four. */
enum { SETS = 512, WAYS = 4 };

/* A slow run is believed at once, and a quick one only this far: taking a short loop for a long
 * one costs microseconds, and the opposite up to a millisecond. */
enum { LARGEST_FALL = 4 };

typedef union entry {
    uint64_t word;
    struct {
        uint32_t tag;
        uint32_t work; /* for the power of two itself */
    };
} entry;

static FW_ATOMIC(uint64_t) table[SETS][WAYS];

static entry entry_at(const fw_history *history, int way) {
    return (entry){fw_load(&history->set[way], FW_RELAXED)};
}

/* The count over its power of two, in 128ths. */
static uint64_t scale_of(size_t count) {
    return (uint64_t)count << __builtin_clzll(count) >> 56;
}

fw_history fw_history_of(uintptr_t function, size_t count) {
    uint64_t hash =
        ((uint64_t)function << 6 | (uint64_t)__builtin_clzll(count)) * UINT64_C(0x9e3779b97f4a7c15);
    fw_history self = {table[(hash >> 48) % SETS], (uint32_t)(hash >> 16) | 1, count,
                       FW_UNKNOWN_WORK};
    for (int way = 0; way < WAYS; way++) {
        entry found = entry_at(&self, way);
        if (found.tag != self.tag) continue;
        self.work = (fw_duration)(found.work * scale_of(count) / 128);
        break;
    }
    return self;
}

/* Every thread that runs the function reads the entry, so small changes are not written. */
void fw_history_note(const fw_history *history, fw_duration work) {
    fw_duration expected = history->work;
    if (expected >= 0 && work <= expected + expected / 4 && work >= expected - expected / 4) return;
    if (work < expected / LARGEST_FALL) work = expected / LARGEST_FALL;
    int way = 0;
    while (way < WAYS && entry_at(history, way).tag != history->tag && entry_at(history, way).tag)
        way++;
    uint64_t scaled =
        (uint64_t)(work < UINT32_MAX ? work : UINT32_MAX) * 128 / scale_of(history->count);
    entry noted = {.tag = history->tag, .work = (uint32_t)scaled};
    fw_store(&history->set[way < WAYS ? way : work % WAYS], noted.word, FW_RELAXED);
}

/* A stint: one thread's run of pieces of a loop, from a claim until its share is empty. */
#ifndef FW_POOL_STINT_H
#define FW_POOL_STINT_H

#include "pool/workshare.h"

typedef struct fw_stint {
    fw_workshare *loop;
    fw_share *home;
    fw_span held;         /* claimed, and neither begun nor in a share */
    uint32_t grain;       /* the most units in a piece */
    uint32_t ramp;        /* a lower limit for now, which grows with each piece; or 0 */
    fw_duration patience; /* when to choose a finer grain */
    unsigned origin;      /* the share that was dealt the units that are... */
    uint32_t uncounted;   /* ...done, but not yet counted there */
    uint32_t done;
    void *local;
} fw_stint;

/* The grain for a loop that keeps each of `threads` busy for that long. A piece costs about 25 ns,
 * and hides its indices from thieves. So a thread's part is a few short pieces, or more long ones,
 * which cost under 1% of the time. */
static inline uint32_t fw_grain_for(uint32_t units, unsigned threads, fw_duration time) {
    enum { SHORT = FW_MICROSECOND, LONG = 4 * FW_MICROSECOND, FEWEST = 2, FEW = 6, MOST = 4096 };
    if (time < SHORT && threads == 1) return (units - 1) / FEWEST + 1;
    fw_duration pieces =
        FEWEST + time / SHORT < FEW + time / LONG ? FEWEST + time / SHORT : FEW + time / LONG;
    return (units - 1) / (threads * (uint32_t)(pieces < MOST ? pieces : MOST)) + 1;
}

/* Runs `piece`, which may be empty, then what the stint holds, then the rest of its home share. */
void fw_stint_run(fw_stint *stint, fw_span piece);

/* Counts the work as done, which may end the loop. */
void fw_stint_end(fw_stint *stint);

/* For an idle worker or a waiting join: does a stint if it can still claim some of the opening,
 * and is allowed to. */
void fw_loop_help(fw_seat *seat, fw_opening opening, const fw_thief *thief);

#endif

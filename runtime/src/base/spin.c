#include "base/spin.h"

/* A sleep and its wake cost 5 to 40 us, so spinning much longer than that cannot pay. */
#define SPIN_LIMIT (50 * FW_MICROSECOND)

/* By now the thread that we wait for may be waiting for our core. */
#define YIELD_AFTER (4 * FW_MICROSECOND)

/* Each look pulls a cache line away from its writer, so the looks thin out. */
enum { LONGEST_PAUSE = 16 };

bool fw_spin_again(fw_spin *spin) {
    fw_instant now = fw_now();
    if (spin->rounds++ == 0) spin->started = now;
    spin->elapsed = now - spin->started;
    if (spin->elapsed >= SPIN_LIMIT) return false;
    if (spin->elapsed >= YIELD_AFTER)
        fw_yield();
    else
        fw_pause(spin->rounds < LONGEST_PAUSE ? spin->rounds : LONGEST_PAUSE);
    return true;
}

#include "base/spin.h"

/* A sleep and its wake cost 5 to 40 us, so spinning much longer than that cannot pay. */
#define SPIN_LIMIT (50 * FW_MICROSECOND)

/* By now the thread that we wait for may be waiting for our core. */
#define YIELD_EVERY (4 * FW_MICROSECOND)

/* A yield that takes longer than this has run another thread. */
#define LONE_YIELD (2 * FW_MICROSECOND)

/* Each look pulls a cache line away from its writer, so the looks thin out. */
enum { LONGEST_PAUSE = 8 };

/* The last yield ran a thread that soon waited in its turn. Pausing would only hold it up. */
static FW_THREAD_LOCAL bool shares_core;

bool fw_spin_again(fw_spin *spin) {
    fw_instant now = fw_now();
    if (spin->rounds++ == 0) spin->started = spin->yielded = now;
    spin->elapsed = now - spin->started;
    if (spin->elapsed >= SPIN_LIMIT) return false;
    if (shares_core || now - spin->yielded >= YIELD_EVERY) {
        fw_yield();
        spin->yielded = fw_now();
        shares_core = spin->yielded - now > LONE_YIELD && spin->yielded - now < SPIN_LIMIT;
    } else {
        fw_pause(spin->rounds < LONGEST_PAUSE ? spin->rounds : LONGEST_PAUSE);
    }
    return true;
}

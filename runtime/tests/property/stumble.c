#include "stumble.h"

#include "base/system.h"
#include "dice.h"

enum { MEAN_GAP = 250, LONGEST_PAUSE = 256, ONE_YIELD_IN = 32 };

void maybe_stumble(void) {
    static _Thread_local dice own;
    static _Thread_local uint32_t gap;
    if (gap-- > 0) return;
    if (!own) own = (dice)fw_now();
    gap = below(&own, 2 * MEAN_GAP);
    if (one_in(&own, ONE_YIELD_IN))
        fw_yield();
    else
        fw_pause(below(&own, LONGEST_PAUSE));
}

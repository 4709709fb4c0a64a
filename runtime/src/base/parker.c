#include "base/parker.h"

#include "base/spin.h"

bool fw_park(fw_parker *parker, fw_instant deadline) {
    uint32_t state = 0;
    if (fw_compare_exchange(&parker->state, &state, FW_PARKER_ASLEEP, FW_RELAXED, FW_RELAXED)) {
        while (fw_load(&parker->state, FW_RELAXED) == FW_PARKER_ASLEEP &&
               !fw_deadline_passed(deadline))
            fw_futex_wait(&parker->state, FW_PARKER_ASLEEP, deadline);
        fw_spin_note_wake();
    }
    return fw_exchange(&parker->state, 0, FW_ACQUIRE) & FW_PARKER_WOKEN;
}

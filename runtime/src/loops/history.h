/* How long each loop function has taken, for each power of two of indices. Only a hint: the table
 * is small, and shared by the whole process without a lock. */
#ifndef FW_LOOPS_HISTORY_H
#define FW_LOOPS_HISTORY_H

#include "pool/loop_job.h"

#include <forkwise/detail/atomic.h>

typedef struct fw_history {
    FW_ATOMIC(uint64_t) * set; /* where its entry is, or would be */
    uint32_t tag;
    size_t count;
    fw_duration work; /* what to expect on one thread; or FW_UNKNOWN_WORK */
} fw_history;

fw_history fw_history_of(uintptr_t function, size_t count);
void fw_history_note(const fw_history *history, fw_duration work);

#endif

/* A count-down latch: it opens when its count reaches zero, and stays open. Any thread. */
#ifndef FORKWISE_LATCH_H
#define FORKWISE_LATCH_H

#include <forkwise/status.h>
#include <forkwise/time.h>

typedef struct fw_latch fw_latch;

FW_API fw_status fw_latch_create(fw_latch **latch, size_t count);

/* Safe as soon as every wait has returned, even while the last count-down has not. NULL is fine. */
FW_API void fw_latch_destroy(fw_latch *latch);

/* Does nothing at zero. Writes before it are visible after a wait that returns FW_OK. */
FW_API fw_status fw_latch_count_down(fw_latch *latch);

/* FW_OK once open; else FW_TIMED_OUT or FW_STOPPED. */
FW_API fw_status fw_latch_wait(fw_latch *latch, fw_duration timeout);

FW_API size_t fw_latch_count(fw_latch *latch);

#endif

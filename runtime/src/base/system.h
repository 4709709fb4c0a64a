/* The seam for the clock and for every way to wait. The model checker substitutes these. */
#ifndef FW_BASE_SYSTEM_H
#define FW_BASE_SYSTEM_H

#include <forkwise/detail/atomic.h>
#include <forkwise/time.h>

/* Two 64-byte lines, because x86 prefetches them in pairs and some Arm cores use 128. */
#define FW_CACHE_LINE 128

/* A reading of fw_now. FW_FOREVER never comes. */
typedef int64_t fw_instant;

/* The instant `timeout` from now; saturates. Reads no clock for FW_NO_WAIT or FW_FOREVER. */
fw_instant fw_deadline(fw_duration timeout);
bool fw_deadline_passed(fw_instant deadline);

/* Sleeps while *word is `expected`, until woken or the deadline. May return for no reason. */
void fw_futex_wait(FW_ATOMIC(uint32_t) * word, uint32_t expected, fw_instant deadline);

/* Wakes one sleeper. It never reads *word, so the memory may be gone already. */
void fw_futex_wake(FW_ATOMIC(uint32_t) * word);

/* Makes fw_heavy_barrier usable in this process; false if the kernel refuses. */
bool fw_heavy_barrier_register(void);

/* Turns every running thread's fw_light_barrier into a full fence; false if the kernel refuses. */
bool fw_heavy_barrier(void);

void fw_yield(void);

/* Idles the core for `count` pause instructions, about 10 to 40 ns each. */
void fw_pause(unsigned count);

#endif

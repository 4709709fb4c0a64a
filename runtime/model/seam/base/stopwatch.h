/* The shipped stopwatch, on the simulated clock, so that an execution can be replayed. */
#define __builtin_ia32_rdtsc() (3 * (uint64_t)fw_now())
#include_next "base/stopwatch.h"

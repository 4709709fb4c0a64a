/* The shipped stopwatch, on the simulated clock, so that an execution can be replayed. */
#include "seam/seam.h"

#define __builtin_ia32_rdtsc() (3 * model_counter())
#include_next "base/stopwatch.h"

/* What the traced build calls in the runner. Each time is the length, in ns, of the longest chain
 * of dependent code that leads to a point: when it would be reached with unlimited cores. */
#ifndef FORKWISE_STAND_IN_TRACE_HOOKS_H
#define FORKWISE_STAND_IN_TRACE_HOOKS_H

#include <forkwise/detail/api.h>

/* Before a forked task runs: the time of the fork. */
FW_API double fw_trace_fork(void);

/* After it: the time at which it finished. Its parent goes on from the time of the fork. */
FW_API double fw_trace_return(double forked_at);

/* Waits for `joins` forks, of which the last to finish did so at `finished_at`. */
FW_API void fw_trace_join(double finished_at, unsigned joins);

#endif

/* What a workload that submits tasks calls in a peer. */
#ifndef FORKWISE_STAND_IN_EXECUTING_HOOKS_H
#define FORKWISE_STAND_IN_EXECUTING_HOOKS_H

#include <forkwise.h>

FW_API void peer_execute(fw_function *function, void *argument);

#endif

/* Futures that run an action once their inputs have settled. */
#ifndef FW_SERVICES_CONTINUATION_H
#define FW_SERVICES_CONTINUATION_H

#include "services/future.h"

/* Runs a deferred continuation that a search has yielded, unless another thread has claimed it. */
void fw_continuation_run_early(fw_future *future);

#endif

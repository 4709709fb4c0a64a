/* fw_for on pthreadpool, which has neither tasks nor reductions. */
#ifndef FORKWISE_STAND_IN_PTHREADPOOL_H
#define FORKWISE_STAND_IN_PTHREADPOOL_H

#include <forkwise.h>

FW_API fw_status peer_for(fw_pool *unused, size_t begin, size_t end, size_t grain,
                          fw_range_function *body, void *context);

#define fw_for peer_for

#endif

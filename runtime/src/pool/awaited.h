/* Queued work that a blocked task is waiting for. A worker takes it before other work, or spares
 * would start ever more tasks that block in their turn. This is only a preference: the work also
 * stays in its queue, and whoever claims it first runs it.
 *
 * The latest wait's work goes first, which finishes a tree of waits depth first. Work that another
 * pool's task waits for keeps its place in the queue unless a task of this pool is blocked. */
#ifndef FW_POOL_AWAITED_H
#define FW_POOL_AWAITED_H

#include "pool/pool.h"

/* NULL if there is none. The caller must end the preference, and pass on *runs. */
fw_work *fw_awaited_take(fw_pool *pool, bool *runs);

/* After the last task. */
void fw_awaited_free(fw_pool *pool);

#endif

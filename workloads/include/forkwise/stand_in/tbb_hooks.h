/* oneTBB's tasks, for C. A fork and a join do what tbb::parallel_invoke does inside: the task and
 * the counter to wait on lie on the stack, and all tasks share one context. */
#ifndef FORKWISE_STAND_IN_TBB_HOOKS_H
#define FORKWISE_STAND_IN_TBB_HOOKS_H

#include <forkwise.h>

/* Room for the C++ objects; the peer checks the sizes. */
typedef struct tbb_task_room {
    FW_ALIGNED(64) char bytes[128];
} tbb_task_room;

typedef struct tbb_scope {
    FW_ALIGNED(8) char counter[16];
} tbb_scope;

/* Spawns function(task). The first fork since a wait sets up the scope. */
FW_API void tbb_fork(tbb_scope *scope, bool first, tbb_task_room *task, fw_function *function);
FW_API void tbb_wait(tbb_scope *scope);

/* tbb::parallel_for and parallel_reduce; with a grain, parallel_deterministic_reduce. */
FW_API fw_status tbb_for(fw_pool *unused, size_t begin, size_t end, size_t grain,
                         fw_range_function *body, void *context);
FW_API fw_status tbb_reduce(fw_pool *unused, size_t begin, size_t end, size_t grain,
                            const fw_reducer *reducer, void *context, void *result);

FW_API int tbb_worker_index(void);
FW_API int tbb_worker_count(void);

#endif

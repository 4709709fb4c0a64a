/* oneTBB's tasks, for C. A fork and a join do what tbb::parallel_invoke does inside: the task and
 * the counter to wait on lie on the stack, and all tasks share one context. */
#ifndef PEERS_TBB_TASKS_H
#define PEERS_TBB_TASKS_H

#include <forkwise.h>

/* Room for the C++ objects; tasks.cpp checks the sizes. */
typedef struct tbb_task_room {
    FW_ALIGNED(64) char bytes[128];
} tbb_task_room;

typedef struct tbb_scope {
    FW_ALIGNED(8) char counter[16];
} tbb_scope;

/* Spawns function(task). The first fork since a wait sets up the scope. */
FW_EXTERN void tbb_fork(tbb_scope *scope, bool first, tbb_task_room *task, fw_function *function);
FW_EXTERN void tbb_wait(tbb_scope *scope);

/* tbb::parallel_reduce, for accumulators of 8 bytes. */
FW_EXTERN fw_status tbb_reduce(size_t begin, size_t end, const fw_reducer *reducer, void *context,
                               void *result);

#endif

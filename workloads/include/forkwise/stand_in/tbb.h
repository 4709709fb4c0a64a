/* The task macros on oneTBB. A task's first join waits for all of its forks, as task_group does. */
#ifndef FORKWISE_STAND_IN_TBB_H
#define FORKWISE_STAND_IN_TBB_H

#include <forkwise/stand_in/executing.h>
#include <forkwise/stand_in/tbb_hooks.h>

#define FW_AUTO_PIECES 1 /* unused: the loops are oneTBB's own */

typedef struct fw_scope {
    tbb_scope tbb;
    bool pending;
} fw_scope;

#define FW_NEW_SCOPE {.pending = false}
#define FW_HANDLE_FIELDS(name) \
    tbb_task_room task;        \
    name##_fw_args args;
#define FW_HELPERS(name, call)                                   \
    static inline void name##_fw_thunk(void *task) {             \
        name##_fw_handle *fw_handle_ = (name##_fw_handle *)task; \
        const name##_fw_args *fw_args_ = &fw_handle_->args;      \
        call;                                                    \
    }
#define FW_ON_FORK(name, call, ...)                                                     \
    fw_handle_->args = (name##_fw_args){__VA_ARGS__};                                   \
    tbb_fork(&fw_scope_->tbb, !fw_scope_->pending, &fw_handle_->task, name##_fw_thunk); \
    fw_scope_->pending = true;
#define FW_ON_JOIN                                     \
    if (fw_scope_->pending) tbb_wait(&fw_scope_->tbb); \
    fw_scope_->pending = false
#define FW_ON_JOIN_ALL FW_ON_JOIN
#define FW_ON_LEAVE FW_ON_JOIN

#include <forkwise/stand_in/library.h>

#define fw_worker_index() tbb_worker_index()
#define fw_worker_count(pool) ((void)(pool), tbb_worker_count())
#define fw_for tbb_for
#define fw_reduce tbb_reduce

#endif

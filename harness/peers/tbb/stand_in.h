/* The task macros on oneTBB. A task's first join waits for all of its forks, as task_group does. */
#ifndef PEERS_TBB_STAND_IN_H
#define PEERS_TBB_STAND_IN_H

#include "tasks.h"

typedef struct fw_scope {
    tbb_scope tbb;
    bool pending;
} fw_scope;

#define FW_NEW_SCOPE \
    { .pending = false }
#define FW_HANDLE_FIELDS(name) \
    tbb_task_room task;        \
    name##_fw_args args;
#define FW_HELPERS(name, call)                              \
    static inline void name##_fw_thunk(void *task) {        \
        name##_fw_handle *fw_handle_ = task;                \
        const name##_fw_args *fw_args_ = &fw_handle_->args; \
        call;                                               \
    }
#define FW_ON_FORK(name, call, ...)                                                     \
    fw_handle_->args = (name##_fw_args){__VA_ARGS__};                                   \
    tbb_fork(&fw_scope_->tbb, !fw_scope_->pending, &fw_handle_->task, name##_fw_thunk); \
    fw_scope_->pending = true;
#define FW_ON_JOIN                                     \
    if (fw_scope_->pending) tbb_wait(&fw_scope_->tbb); \
    fw_scope_->pending = false

#include <forkwise/stand_in/macros.h>

#define fw_reduce(pool, begin, end, automatic_grain, ...) tbb_reduce(begin, end, __VA_ARGS__)

#endif

/* The stand-in in which a fork is a call that the runner hears of: work, span and forks written. */
#ifndef FORKWISE_STAND_IN_TRACED_H
#define FORKWISE_STAND_IN_TRACED_H

#include <forkwise/stand_in/trace_hooks.h>

#define FW_THIS_BUILD FW_BUILD_TRACED
#define FW_AUTO_PIECES 4096

typedef struct fw_scope {
    double latest; /* when the last of the task's forks finished */
    unsigned pending;
} fw_scope;

#define FW_NEW_SCOPE {0, 0}
#define FW_HANDLE_FIELDS(name) double finished_at;
#define FW_ON_FORK(name, call, ...)                           \
    double fw_forked_at_ = fw_trace_fork();                   \
    call;                                                     \
    fw_handle_->finished_at = fw_trace_return(fw_forked_at_); \
    fw_scope_->pending++;                                     \
    if (fw_handle_->finished_at > fw_scope_->latest) fw_scope_->latest = fw_handle_->finished_at;
#define FW_ON_JOIN (fw_scope_->pending--, fw_trace_join(fw_handle_->finished_at, 1))
#define FW_ON_JOIN_ALL \
    (fw_trace_join(fw_scope_->latest, fw_scope_->pending), (void)(fw_scope_->pending = 0))

#include <forkwise/stand_in/one_thread.h>

#endif

/* The stand-in in which a fork is a call and a join is nothing: the scheduler `serial-recursive`.
 */
#ifndef FORKWISE_STAND_IN_CALLS_H
#define FORKWISE_STAND_IN_CALLS_H

#define FW_THIS_BUILD FW_BUILD_CALLS
#define FW_AUTO_PIECES 1

typedef char fw_scope;
#define FW_NEW_SCOPE 0
#define FW_HANDLE_FIELDS(name)
#define FW_ON_FORK(name, call, ...) call;
#define FW_ON_JOIN (void)0
#define FW_ON_JOIN_ALL (void)0

#include <forkwise/stand_in/one_thread.h>

#endif

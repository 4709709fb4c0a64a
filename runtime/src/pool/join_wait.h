/* A join whose fork a thief is running. It helps, and then it sleeps as a stall. */
#ifndef FW_POOL_JOIN_WAIT_H
#define FW_POOL_JOIN_WAIT_H

#include "pool/pool.h"

/* Returns once the record is no longer with a thief. The joining task's records are [base, top). */
void fw_await_thief(fw_seat *seat, fw_record *record, fw_record *base, fw_record *top);

/* The same in a task of the loop's owner, for the record that stands for a loop. */
void fw_await_loop(fw_seat *seat, fw_record *record);

#endif

/* A group's tasks that have yet to end, in lists by the worker that submitted them.
 *
 * A small group has one list. A large one gets a list for each worker, so that adding and removing
 * a task usually touch no line of another's. The roll keeps a count of members for its group, in
 * which each list that is not empty counts once. */
#ifndef FW_SERVICES_ROLL_H
#define FW_SERVICES_ROLL_H

#include "base/spin_lock.h"
#include "services/future.h"

typedef struct fw_roll_list {
    fw_spin_lock lock;
    unsigned added; /* under the lock; counted in the first list only */
    fw_list tasks;  /* under the lock */
} fw_roll_list;

/* Start with `members` at 1, and the rest zero. */
typedef struct fw_roll {
    FW_ATOMIC(struct fw_worker_lists *) by_worker; /* set once, under the first list's lock */
    FW_ATOMIC(size_t) members;                     /* stays at 0 once it is there */
    fw_roll_list first;
} fw_roll;

/* A future of its own, so that a wait for the group can claim it. */
typedef struct fw_rolled_task {
    fw_future future;
    fw_roll_list *list;
    fw_link link;
} fw_rolled_task;

/* A member other than a task, if `task` is NULL. False if the last member has left. */
bool fw_roll_join(fw_roll *roll, fw_rolled_task *task);

/* True for the last member, which sees the others' writes. Any other may find the roll gone. */
bool fw_roll_leave(fw_roll *roll, fw_rolled_task *task);

/* Adds to the search the unstarted task that this worker would take first. False if there is none.
 */
bool fw_roll_add_next(fw_roll *roll, fw_search *search, bool takes_newest);

void fw_roll_add_all(fw_roll *roll, fw_search *search);
void fw_roll_free(fw_roll *roll);

#endif

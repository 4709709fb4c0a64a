#include "services/roll.h"

#include "services/search.h"

#include <stdlib.h>

/* Fewer tasks than this do not repay the lists. */
#ifndef FW_SMALL_GROUP
#define FW_SMALL_GROUP 16
#endif

enum { MOST_LISTS = 256 };

typedef struct fw_worker_lists {
    size_t count; /* a power of two */
    struct {
        FW_ALIGNED(FW_CACHE_LINE) fw_roll_list list;
    } each[];
} fw_worker_lists;

/* The acquire pairs with the release in `spread`. */
static fw_worker_lists *lists_of(fw_roll *roll) {
    return fw_load(&roll->by_worker, FW_ACQUIRE);
}

/* Needs the first list's lock. Without memory that list goes on serving all. */
static void spread(fw_roll *roll, const fw_pool *pool) {
    size_t threads = (size_t)fw_pool_settings(pool)->threads, count = 1;
    if (threads == 1 || fw_load(&roll->by_worker, FW_RELAXED)) return;
    while (count <= threads && count < MOST_LISTS) count *= 2;
    fw_worker_lists *lists = fw_allocate_lines(sizeof *lists + count * sizeof *lists->each);
    if (lists) lists->count = count;
    fw_store(&roll->by_worker, lists, FW_RELEASE);
}

/* The calling thread's list is the first of them. Outside threads share the last one. */
static fw_roll_list *list_at(fw_worker_lists *lists, size_t step) {
    return &lists->each[((size_t)fw_worker_index() + step) & (lists->count - 1)].list;
}

/* --- Members --- */

static bool count_in(fw_roll *roll) {
    size_t members = fw_load(&roll->members, FW_RELAXED);
    while (members > 0 &&
           !fw_compare_exchange(&roll->members, &members, members + 1, FW_RELAXED, FW_RELAXED))
        continue;
    return members > 0;
}

bool fw_roll_join(fw_roll *roll, fw_rolled_task *task) {
    if (!task) return count_in(roll);
    fw_worker_lists *lists = lists_of(roll);
    fw_roll_list *list = task->list = lists ? list_at(lists, 0) : &roll->first;
    fw_spin_lock_acquire(&list->lock);
    bool joins = list->tasks.first || count_in(roll);
    if (joins) fw_list_append(&list->tasks, &task->link);
    if (joins && !lists && ++list->added == FW_SMALL_GROUP) spread(roll, task->future.pool);
    fw_spin_lock_release(&list->lock);
    return joins;
}

static bool leaves_list_empty(fw_rolled_task *task) {
    fw_roll_list *list = task->list;
    fw_spin_lock_acquire(&list->lock);
    fw_list_remove(&list->tasks, &task->link);
    bool is_empty = !list->tasks.first;
    fw_spin_lock_release(&list->lock);
    return is_empty;
}

/* Each member releases its writes, and those of its list's tasks, to the last one. */
bool fw_roll_leave(fw_roll *roll, fw_rolled_task *task) {
    return (!task || leaves_list_empty(task)) && fw_fetch_sub(&roll->members, 1, FW_ACQ_REL) == 1;
}

/* --- Searching --- */

static fw_future *future_at(fw_link *link) {
    return &FW_CONTAINER_OF(link, fw_rolled_task, link)->future;
}

static bool add_next_of(fw_roll_list *list, fw_search *search, bool takes_newest) {
    fw_spin_lock_acquire(&list->lock);
    fw_link *link = takes_newest ? list->tasks.last : list->tasks.first;
    while (link && fw_future_stage(future_at(link)) != FW_QUEUED)
        link = takes_newest ? link->previous : link->next;
    if (link) fw_search_add(search, future_at(link), false);
    fw_spin_lock_release(&list->lock);
    return link != NULL;
}

/* From another's list it takes the oldest, as a thief would. */
bool fw_roll_add_next(fw_roll *roll, fw_search *search, bool takes_newest) {
    fw_worker_lists *lists = lists_of(roll);
    if (lists && takes_newest && add_next_of(list_at(lists, 0), search, true)) return true;
    if (add_next_of(&roll->first, search, takes_newest)) return true;
    for (size_t step = takes_newest; lists && step < lists->count; step++)
        if (add_next_of(list_at(lists, step), search, false)) return true;
    return false;
}

static void add_all_of(fw_roll_list *list, fw_search *search) {
    fw_spin_lock_acquire(&list->lock);
    for (fw_link *link = list->tasks.last; link; link = link->previous)
        fw_search_add(search, future_at(link), false);
    fw_spin_lock_release(&list->lock);
}

/* The first list comes first, so a task that this misses is added after the caller's writes. */
void fw_roll_add_all(fw_roll *roll, fw_search *search) {
    add_all_of(&roll->first, search);
    fw_worker_lists *lists = lists_of(roll);
    for (size_t step = 0; lists && step < lists->count; step++)
        add_all_of(list_at(lists, step), search);
}

void fw_roll_free(fw_roll *roll) {
    free(fw_load(&roll->by_worker, FW_RELAXED));
}

/* The adaptive scheduler's rules for turning a fork into a call. Its queues are those of `steal`.
 *
 * A worker keeps a few forks exposed to thieves. Any further fork goes out of line, and runs as a
 * call into the task's plain copy if its type is warm: timed small many times in a row, with no
 * worker wanting work since. Other forks stay recorded, and some of them are timed. When timing
 * leads nowhere the worker rests, which is to say that it behaves as on `steal` for a while. */
#ifndef FW_SCHEDULERS_ADAPTIVE_H
#define FW_SCHEDULERS_ADAPTIVE_H

#include "base/stopwatch.h"
#include "queues/fork_stack.h"

enum { FW_TASK_TYPES = 16 };

/* One worker's. */
typedef struct fw_adaptive {
    fw_fork_stack *stack;
    size_t exposed;
    fw_duration tiny_run;   /* with the cost of timing it */
    uintptr_t *timed_tasks; /* by record index; a join has overwritten the record's own */
    struct fw_task_type {
        uintptr_t task;
        unsigned small_runs, tiny_runs;
    } types[FW_TASK_TYPES];
    bool is_in_plain;
    unsigned timings_left;
    fw_cooldown rest;
    fw_duration next_rest;
    size_t alarm_depth;
    unsigned short_spells;
    fw_stopwatch since_warmed;
} fw_adaptive;

/* `self` must be zeroed. False when out of memory; destroy it even then. */
bool fw_adaptive_init(fw_adaptive *self, fw_fork_stack *stack, bool has_thieves);
void fw_adaptive_destroy(fw_adaptive *self);

/* For a fork beyond the exposed ones. True if it ran as a call, with the result in the record. */
bool fw_adaptive_fork(fw_adaptive *self, fw_record *record);

/* Runs a reclaimed record that is marked FW_TIMED. */
void fw_adaptive_run_timed(fw_adaptive *self, fw_record *record, fw_record *top);

/* Call it before each visit to the stack's lock. */
void fw_adaptive_visit(fw_adaptive *self);

/* Makes every type cold. For an answer while workers sleep: they wake one by one, and would ask
 * only after a type that used to be tiny had hidden its slow leaves from them. */
void fw_adaptive_forget(fw_adaptive *self);

/* After the join of a record that is marked FW_ALARM. */
void fw_adaptive_alarm(fw_adaptive *self, fw_record *top);

/* A plain fork has met its guard at `depth`. */
void fw_adaptive_leave_plain(fw_adaptive *self, uint64_t depth);

#endif

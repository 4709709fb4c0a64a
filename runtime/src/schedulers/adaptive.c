#include "schedulers/adaptive.h"

#include "base/memory.h"

#include <string.h>

/* The spares are the oldest forks and so the largest. Each further one multiplies the number of
 * forks that go out of line. */
enum { SPARE_FORKS = 3 };

/* Recording a task this long costs a thousandth of it, so nothing longer needs the plain copy. */
#define SMALL_RUN (2 * FW_MICROSECOND)
#ifndef FW_WARM_AFTER
#define FW_WARM_AFTER 16
#endif
enum { WARM_AFTER = FW_WARM_AFTER };

/* Enough to reach the leaves of a wide or deep tree and time WARM_AFTER of them. */
enum { TIMINGS_PER_TRY = 128 };

/* A warm spell shorter than this has not repaid the timing that led to it. */
#define SHORT_SPELL (20 * FW_MICROSECOND)
enum { SHORT_SPELLS_BEFORE_REST = 8, FIRST_REST = 4, LONGEST_REST = 1024 };

static size_t capacity_of(const fw_adaptive *self) {
    return (size_t)(self->stack->end - self->stack->bottom);
}

bool fw_adaptive_init(fw_adaptive *self, fw_fork_stack *stack, bool has_thieves) {
    self->stack = stack;
    stack->spares = self->spares = has_thieves ? SPARE_FORKS : 0;
    self->timings_left = TIMINGS_PER_TRY;
    self->next_rest = FIRST_REST;
    self->timed_tasks = fw_reserve_pages(capacity_of(self) * sizeof *self->timed_tasks);
    return self->timed_tasks != NULL;
}

void fw_adaptive_destroy(fw_adaptive *self) {
    if (self->stack)
        fw_release_pages(self->timed_tasks, capacity_of(self) * sizeof *self->timed_tasks);
}

static struct fw_task_type *type_of(fw_adaptive *self, uintptr_t task) {
    return &self->types[(task * UINT64_C(0x9e3779b97f4a7c15) >> 32) % FW_TASK_TYPES];
}

static void begin_rest(fw_adaptive *self) {
    self->rest_left = self->next_rest;
    if (self->next_rest < LONGEST_REST) self->next_rest *= 2;
    self->stack->spares = capacity_of(self);
}

static void end_rest(fw_adaptive *self) {
    self->rest_left = 0;
    self->timings_left = TIMINGS_PER_TRY;
    self->stack->spares = self->spares;
}

/* The plain copy was hiding work that is wanted, or went too deep: its types may have changed. */
static void cool(fw_adaptive *self) {
    memset(self->types, 0, sizeof self->types);
    self->is_in_plain = false;
    self->timings_left = TIMINGS_PER_TRY;
    if (fw_elapsed(self->since_warmed) >= SHORT_SPELL) {
        self->short_spells = 0;
        self->next_rest = FIRST_REST;
    } else if (++self->short_spells >= SHORT_SPELLS_BEFORE_REST) {
        begin_rest(self);
    }
}

static bool run_plain(fw_adaptive *self, fw_record *record, uintptr_t task) {
    if (!fw_withdraw(record, FW_RECORD_BUSY)) { /* a thief has just marked it, and may have it */
        fw_store(&record->task, task, FW_RELEASE);
        return false;
    }
    self->is_in_plain = true;
    fw_thunk_at(task)(record, NULL);
    if (self->is_in_plain && fw_fork_stack_is_asked(self->stack)) cool(self);
    self->is_in_plain = false;
    fw_fetch_or(&record->marks, FW_DONE, FW_RELAXED);
    return true;
}

bool fw_adaptive_fork(fw_adaptive *self, fw_record *record) {
    uintptr_t task = fw_load(&record->task, FW_RELAXED);
    const struct fw_task_type *type = type_of(self, task);
    if (type->task == task && type->small_runs >= WARM_AFTER) return run_plain(self, record, task);
    if (self->timings_left > 0) {
        self->timings_left--;
        self->timed_tasks[record - self->stack->bottom] = task;
        fw_fetch_or(&record->marks, FW_TIMED, FW_RELAXED);
    } else {
        begin_rest(self);
        fw_fork_stack_retune(self->stack, false);
    }
    return false;
}

void fw_adaptive_run_timed(fw_adaptive *self, fw_record *record, fw_record *top) {
    uintptr_t task = self->timed_tasks[record - self->stack->bottom];
    struct fw_task_type *type = type_of(self, task);
    if (type->task == task && type->small_runs >= WARM_AFTER) {
        fw_thunk_at(task)(record, top);
        return;
    }
    fw_stopwatch stopwatch = fw_stopwatch_start();
    fw_thunk_at(task)(record, top);
    fw_duration took = fw_elapsed(stopwatch);
    if (type->task != task) *type = (struct fw_task_type){task, 0};
    if (type->small_runs >= WARM_AFTER) return; /* its descendants have shown the leaves small */
    type->small_runs = took < SMALL_RUN ? type->small_runs + 1 : 0;
    if (type->small_runs < WARM_AFTER) return;
    self->since_warmed = stopwatch;
    end_rest(self);
    fw_fork_stack_retune(self->stack, false);
}

void fw_adaptive_visit(fw_adaptive *self) {
    if (self->is_in_plain && fw_fork_stack_is_asked(self->stack))
        cool(self);
    else if (self->rest_left > 0 && --self->rest_left == 0)
        end_rest(self);
}

void fw_adaptive_leave_plain(fw_adaptive *self, uint64_t depth) {
    if (depth != self->stack->depth_limit) return; /* asked, or expired earlier */
    cool(self);
    fw_fork_stack_retune(self->stack, true);
}

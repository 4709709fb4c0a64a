#include "schedulers/adaptive.h"

#include "base/memory.h"

#include <string.h>

/* The exposed forks are the oldest and so the largest. Each further one multiplies the number of
 * forks that go out of line. */
enum { EXPOSED_FORKS = 3 };

/* A type is warm after this many runs in a row that were small, so that a call hides little, if a
 * quarter of them were tiny: recording costs 1 or 2 ns, and only tiny tasks notice that. Builds
 * that slow every task down set their own measure of tiny. */
#ifndef FW_WARM_AFTER
#define FW_WARM_AFTER 16
#endif
#define SMALL_RUN (2 * FW_MICROSECOND)
#ifndef FW_TINY_RUN
#define FW_TINY_RUN 25
#endif

/* Enough to reach the leaves of a wide or deep tree and time a row of them. */
enum { TIMINGS_PER_TRY = 128 };

/* A warm spell shorter than this has not repaid the timing that led to it. A thief that finds only
 * small tasks causes a few of them in a row. */
#define SHORT_SPELL (20 * FW_MICROSECOND)
enum { SHORT_SPELLS_BEFORE_REST = 8 };

/* A try costs about 5 us. Rests double until that is lost in them. */
#define FIRST_REST (20 * FW_MICROSECOND)
#define LONGEST_REST (2 * FW_MILLISECOND)

static size_t capacity_of(const fw_adaptive *self) {
    return (size_t)(self->stack->end - self->stack->bottom);
}

static fw_duration cost_of_timing(void) {
    fw_duration least = SMALL_RUN;
    for (int i = 0; i < 4; i++) {
        fw_duration cost = fw_elapsed(fw_stopwatch_start());
        if (cost < least) least = cost;
    }
    return least;
}

bool fw_adaptive_init(fw_adaptive *self, fw_fork_stack *stack, bool has_thieves) {
    self->stack = stack;
    stack->exposed = self->exposed = has_thieves ? EXPOSED_FORKS : 0;
    self->timings_left = TIMINGS_PER_TRY;
    self->next_rest = FIRST_REST;
    self->tiny_run = FW_TINY_RUN + cost_of_timing();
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

static bool is_warm(const struct fw_task_type *type, uintptr_t task) {
    return type->task == task && type->small_runs >= FW_WARM_AFTER;
}

static bool is_resting(const fw_adaptive *self) {
    return self->stack->exposed != self->exposed;
}

/* No fork goes out of line during a rest, so a join has to end it. Each alarm is set further down
 * the stack than the last, which spaces them ever wider in time. */
static void set_alarm(fw_adaptive *self, fw_record *top) {
    size_t own = (size_t)(top - fw_load(&self->stack->head, FW_RELAXED));
    if (own == 0 || own > capacity_of(self)) return;
    if (self->alarm_depth < own) self->alarm_depth *= 2;
    fw_fetch_or(&(top - (self->alarm_depth < own ? self->alarm_depth : own))->marks, FW_ALARM,
                FW_RELAXED);
}

static void begin_rest(fw_adaptive *self) {
    fw_cooldown_start(&self->rest, self->next_rest);
    if (self->next_rest < LONGEST_REST) self->next_rest *= 2;
    self->stack->exposed = capacity_of(self);
    self->alarm_depth = 1;
    set_alarm(self, fw_fork_stack_top(self->stack));
}

static void end_rest(fw_adaptive *self) {
    self->timings_left = TIMINGS_PER_TRY;
    self->stack->exposed = self->exposed;
    fw_fork_stack_retune(self->stack, false);
}

void fw_adaptive_forget(fw_adaptive *self) {
    memset(self->types, 0, sizeof self->types);
    self->timings_left = TIMINGS_PER_TRY;
}

/* The plain copy was hiding work that is wanted, or went too deep: its types may have changed. */
static void cool(fw_adaptive *self) {
    fw_adaptive_forget(self);
    self->is_in_plain = false;
    if (fw_elapsed(self->since_warmed) >= SHORT_SPELL) {
        self->short_spells = 0;
        self->next_rest = FIRST_REST;
    } else if (++self->short_spells >= SHORT_SPELLS_BEFORE_REST) {
        begin_rest(self);
    }
}

static bool run_plain(fw_adaptive *self, fw_record *record, uintptr_t task) {
    if (fw_withdraw(record, FW_RECORD_BUSY)) { /* a thief has just marked it, and may have it */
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
    if (is_warm(type_of(self, task), task)) return run_plain(self, record, task);
    if (is_resting(self)) {
        fw_fork_stack_retune(self->stack, false);
    } else if (self->timings_left > 0) {
        self->timings_left--;
        self->timed_tasks[record - self->stack->bottom] = task;
        fw_fetch_or(&record->marks, FW_TIMED, FW_RELAXED);
    } else {
        begin_rest(self);
    }
    return false;
}

static void note_run(fw_adaptive *self, struct fw_task_type *type, uintptr_t task,
                     fw_duration took) {
    if (type->task != task || took >= SMALL_RUN) *type = (struct fw_task_type){task, 0, 0};
    if (took >= SMALL_RUN) return;
    type->tiny_runs += took < self->tiny_run;
    if (++type->small_runs < FW_WARM_AFTER) return;
    if (4 * type->tiny_runs < FW_WARM_AFTER) {
        type->small_runs = type->tiny_runs = 0;
        return;
    }
    self->since_warmed = fw_stopwatch_start();
    end_rest(self);
}

/* A run that ends after its type has become warm was long only through its small descendants. */
void fw_adaptive_run_timed(fw_adaptive *self, fw_record *record, fw_record *top) {
    uintptr_t task = self->timed_tasks[record - self->stack->bottom];
    struct fw_task_type *type = type_of(self, task);
    fw_stopwatch stopwatch = fw_stopwatch_start();
    fw_thunk_at(task)(record, top);
    fw_duration took = fw_elapsed(stopwatch);
    if (!is_warm(type, task)) note_run(self, type, task, took);
}

void fw_adaptive_visit(fw_adaptive *self) {
    if (self->is_in_plain && fw_fork_stack_is_asked(self->stack))
        cool(self);
    else if (is_resting(self) && fw_cooldown_is_over(&self->rest))
        end_rest(self);
}

void fw_adaptive_alarm(fw_adaptive *self, fw_record *top) {
    fw_adaptive_visit(self);
    if (is_resting(self)) set_alarm(self, top);
}

void fw_adaptive_leave_plain(fw_adaptive *self, uint64_t depth) {
    if (depth != self->stack->depth_limit) return; /* asked, or expired earlier */
    cool(self);
    fw_fork_stack_retune(self->stack, true);
}

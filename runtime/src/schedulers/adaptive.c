/* `adaptive` is `steal` with rules for turning a fork into a call.
 *
 * A worker keeps a few forks recorded for thieves. Any further fork goes out of line, and runs as a
 * call into the task's plain copy if its type is warm: timed small many times in a row, with no
 * worker wanting work since. Other forks stay recorded, and some of them are timed. When timing
 * leads nowhere the worker rests, which is to say that it behaves as on `steal` for a while. */
#include "base/callback.h"
#include "base/memory.h"
#include "schedulers/split_forks.h"
#include "schedulers/submission_deques.h"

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

enum {
    TIMED = FW_SPLIT_NEXT_MARK,     /* its join is to time it */
    ALARM = FW_SPLIT_NEXT_MARK << 1 /* its join is to look at the clock */
};

enum { TASK_TYPES = 16 };

typedef struct task_type {
    uintptr_t task;
    unsigned small_runs, tiny_runs;
} task_type;

/* One worker's. */
typedef struct adaptive {
    fw_split split;
    fw_worker_queues *worker;
    fw_fork_stack *stack;
    size_t exposed;
    fw_duration tiny_run;   /* with the cost of timing it */
    uintptr_t *timed_tasks; /* by record index; a join has overwritten the record's own */
    task_type types[TASK_TYPES];
    bool is_in_plain;
    unsigned timings_left;
    fw_cooldown rest;
    fw_duration next_rest;
    size_t alarm_depth;
    unsigned short_spells;
    fw_stopwatch since_warmed;
} adaptive;

static size_t capacity_of(const adaptive *self) {
    return fw_fork_stack_capacity(self->stack);
}

static fw_duration cost_of_timing(void) {
    fw_duration least = SMALL_RUN;
    for (int i = 0; i < 4; i++) {
        fw_duration cost = fw_elapsed(fw_stopwatch_start());
        if (cost < least) least = cost;
    }
    return least;
}

static bool init(fw_worker_queues *worker) {
    adaptive *self = worker->state;
    fw_split_init(worker);
    self->worker = worker;
    self->stack = &worker->forks;
    self->exposed = worker->host->options->threads > 1 ? EXPOSED_FORKS : 0;
    self->split.most_recorded = self->exposed;
    self->timings_left = TIMINGS_PER_TRY;
    self->next_rest = FIRST_REST;
    self->tiny_run = FW_TINY_RUN + cost_of_timing();
    self->timed_tasks = fw_reserve_pages(capacity_of(self) * sizeof *self->timed_tasks);
    return self->timed_tasks != NULL;
}

static void destroy(fw_worker_queues *worker) {
    adaptive *self = worker->state;
    fw_release_pages(self->timed_tasks, capacity_of(self) * sizeof *self->timed_tasks);
}

static task_type *type_of(adaptive *self, uintptr_t task) {
    return &self->types[(task * UINT64_C(0x9e3779b97f4a7c15) >> 32) % TASK_TYPES];
}

static bool is_warm(const task_type *type, uintptr_t task) {
    return type->task == task && type->small_runs >= FW_WARM_AFTER;
}

static bool is_resting(const adaptive *self) {
    return self->split.most_recorded != self->exposed;
}

/* No fork goes out of line during a rest, so a join has to end it. Each alarm is set further down
 * the stack than the last, which spaces them ever wider in time. */
static void set_alarm(adaptive *self, fw_record *top) {
    size_t own = (size_t)(top - fw_load(&self->stack->head, FW_RELAXED));
    if (own == 0 || own > capacity_of(self)) return;
    if (self->alarm_depth < own) self->alarm_depth *= 2;
    fw_fetch_or(&(top - (self->alarm_depth < own ? self->alarm_depth : own))->marks, ALARM,
                FW_RELAXED);
}

static void begin_rest(adaptive *self) {
    fw_cooldown_start(&self->rest, self->next_rest);
    if (self->next_rest < LONGEST_REST) self->next_rest *= 2;
    self->split.most_recorded = capacity_of(self);
    self->alarm_depth = 1;
    set_alarm(self, fw_fork_stack_top(self->stack));
}

static void end_rest(adaptive *self) {
    self->timings_left = TIMINGS_PER_TRY;
    self->split.most_recorded = self->exposed;
    fw_split_retune(self->worker, false);
}

static void forget(adaptive *self) {
    memset(self->types, 0, sizeof self->types);
    self->timings_left = TIMINGS_PER_TRY;
}

/* The plain copy was hiding work that is wanted, or went too deep: its types may have changed. */
static void cool(adaptive *self) {
    forget(self);
    self->is_in_plain = false;
    if (fw_elapsed(self->since_warmed) >= SHORT_SPELL) {
        self->short_spells = 0;
        self->next_rest = FIRST_REST;
    } else if (++self->short_spells >= SHORT_SPELLS_BEFORE_REST) {
        begin_rest(self);
    }
}

static void run_plain(adaptive *self, fw_record *record, uintptr_t task) {
    if (fw_withdraw(record, FW_RECORD_BUSY)) { /* a thief has just marked it, and may have it */
        fw_store(&record->task, task, FW_RELEASE);
        return;
    }
    self->is_in_plain = true;
    FW_CALLBACK(fw_thunk_at(task)(record, NULL));
    if (self->is_in_plain && !fw_split_is_private(self->worker)) cool(self);
    self->is_in_plain = false;
    fw_fetch_or(&record->marks, FW_DONE, FW_RELAXED);
}

static void decide(adaptive *self, fw_record *record) {
    uintptr_t task = fw_load(&record->task, FW_RELAXED);
    if (is_warm(type_of(self, task), task)) {
        run_plain(self, record, task);
    } else if (is_resting(self)) {
        fw_split_retune(self->worker, false);
    } else if (self->timings_left > 0) {
        self->timings_left--;
        self->timed_tasks[record - self->stack->bottom] = task;
        fw_fetch_or(&record->marks, TIMED, FW_RELAXED);
    } else {
        begin_rest(self);
    }
}

static void note_run(adaptive *self, task_type *type, uintptr_t task, fw_duration took) {
    if (type->task != task || took >= SMALL_RUN) *type = (task_type){task, 0, 0};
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
static void run_timed(adaptive *self, fw_record *record, fw_record *top) {
    uintptr_t task = self->timed_tasks[record - self->stack->bottom];
    task_type *type = type_of(self, task);
    fw_stopwatch stopwatch = fw_stopwatch_start();
    FW_CALLBACK(fw_thunk_at(task)(record, top));
    fw_duration took = fw_elapsed(stopwatch);
    if (!is_warm(type, task)) note_run(self, type, task, took);
}

/* Before each answer, while the question still shows. */
static void visit(adaptive *self) {
    if (self->is_in_plain && !fw_split_is_private(self->worker))
        cool(self);
    else if (is_resting(self) && fw_cooldown_is_over(&self->rest))
        end_rest(self);
}

/* --- The table --- */

/* Sleepers wake too late to ask before a type that used to be tiny has hidden its slow leaves from
 * them, so while there are any, sharing makes every type cold. */
static void fork_or_call(fw_worker_queues *worker, fw_record *record) {
    adaptive *self = worker->state;
    if (!fw_split_is_private(worker)) {
        visit(self);
        if (worker->host->has_sleepers(worker)) forget(self);
    } else if (record >= self->split.recorded_end) {
        decide(self, record);
        if (fw_load(&record->task, FW_RELAXED) == FW_RECORD_BUSY) return;
    }
    fw_split_fork(worker, record);
}

static uint32_t join(fw_worker_queues *worker, fw_record *record, fw_record *top) {
    adaptive *self = worker->state;
    if (fw_load(&record->marks, FW_RELAXED) & (FW_SHARED | FW_PENDING | ALARM)) visit(self);
    uint32_t marks = fw_split_join(worker, record, top);
    if (fw_is_with_thief(marks)) return marks;
    if ((marks & FW_STOLEN) && fw_split_is_private(worker)) fw_split_retune(worker, false);
    if ((marks & ALARM) && is_resting(self)) set_alarm(self, top);
    if ((marks & (TIMED | FW_DONE)) != TIMED) return marks;
    run_timed(self, record, top);
    return FW_DONE;
}

static void leave_plain(fw_worker_queues *worker, uint64_t depth) {
    adaptive *self = worker->state;
    if (depth != self->split.depth_limit) return; /* asked, or expired earlier */
    cool(self);
    fw_split_retune(worker, true);
}

const fw_scheduler_table fw_adaptive_scheduler = {
    "adaptive",
    "work stealing in which small forks are plain calls while nobody wants them",
    {FW_SPLIT_FORKS, .worker_size = sizeof(adaptive), .init = init, .destroy = destroy,
     .fork = fork_or_call, .join = join, .leave_plain = leave_plain},
    FW_NEWEST_FIRST};

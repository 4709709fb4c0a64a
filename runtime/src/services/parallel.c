/* Parallel loops: a binary tree of forks over the range, below a root that chooses the grain. */
#include <forkwise/parallel.h>

#include "base/callback.h"
#include "base/stopwatch.h"
#include "pool/service.h"

#include <forkwise/task.h>

#include <string.h>

/* A leaf this long makes its fork and its call vanish, and still leaves a short tail to balance. */
#define LEAF_TIME (3 * FW_MICROSECOND)

/* Less work than this is over before another worker could have taken its share. */
#define WORTH_SHARING (8 * FW_MICROSECOND)

/* A shorter probe measures little but the stopwatch and the first cache misses. */
#define SHORTEST_PROBE FW_MICROSECOND

/* The first indices may be unlike the rest, so these bound what their timing can do. */
enum { LEAVES_PER_THREAD = 16, MOST_LEAVES_PER_THREAD = 1024 };

enum {
    PROBE_GROWTH = 16,
    PROBE_SHARE = 4, /* one serial step takes at most this fraction of the range */
    CHEAP_BODIES = 64
};

typedef struct loop {
    fw_range_function *body; /* or else the reducer */
    const fw_reducer *reducer;
    void *context;
    const void *identity;
    size_t size, alignment; /* of an accumulator */
    size_t grain;
    size_t threads;
} loop;

/* Declares `name`, which points to room on the stack for one of the loop's accumulators. */
#define ACCUMULATOR(name, self)                                  \
    unsigned char name##_room[(self)->size + (self)->alignment]; \
    void *(name) = name##_room + (-(uintptr_t)name##_room & ((self)->alignment - 1))

/* The accumulator's type is unknown, but its alignment is no stricter than that of the caller's own
 * accumulator, and no larger than its size. */
static size_t alignment_like(const void *result, size_t size) {
    size_t alignment = _Alignof(max_align_t);
    while (2 * alignment <= size && (uintptr_t)result % (2 * alignment) == 0) alignment *= 2;
    return alignment;
}

static void run_leaf(const loop *self, size_t begin, size_t end, void *accumulator) {
    if (self->body)
        FW_CALLBACK(self->body(self->context, begin, end));
    else
        FW_CALLBACK(self->reducer->fold(self->context, begin, end, accumulator));
}

FW_VOID_TASK(split, (const loop *, self), (size_t, begin), (size_t, end), (void *, accumulator)) {
    if (end - begin <= self->grain) {
        run_leaf(self, begin, end, accumulator);
        return;
    }
    size_t middle = begin + (end - begin) / 2;
    ACCUMULATOR(later, self);
    if (self->reducer) memcpy(later, self->identity, self->size);
    FW_HANDLE(split) right;
    FW_FORK(right, split, self, middle, end, later);
    FW_CALL(split, self, begin, middle, accumulator);
    FW_JOIN(right, split);
    if (self->reducer) FW_CALLBACK(self->reducer->combine(self->context, accumulator, later));
}

/* --- Choosing the grain --- */

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Bodies whose last loop was over too soon to share. A hint, and written only when it changes. */
static FW_ATOMIC(uintptr_t) cheap_bodies[CHEAP_BODIES];

static uintptr_t body_key(const loop *self) {
    return self->body ? (uintptr_t)self->body : (uintptr_t)self->reducer->fold;
}

static bool was_cheap(const loop *self) {
    uintptr_t key = body_key(self);
    return fw_load(&cheap_bodies[key / 16 % CHEAP_BODIES], FW_RELAXED) == key;
}

static void remember(const loop *self, bool is_cheap) {
    uintptr_t key = body_key(self);
    if (was_cheap(self) != is_cheap)
        fw_store(&cheap_bodies[key / 16 % CHEAP_BODIES], is_cheap ? key : 0, FW_RELAXED);
}

static size_t grain_for(const loop *self, size_t count, double time_each) {
    size_t share = count / self->threads;
    size_t grain = smaller((size_t)(LEAF_TIME / time_each), share / LEAVES_PER_THREAD);
    return (grain > share / MOST_LEAVES_PER_THREAD ? grain : share / MOST_LEAVES_PER_THREAD) + 1;
}

/* Runs growing steps serially until the rest is clearly worth sharing. Returns where the rest
 * begins, having set its grain. */
static size_t probe(loop *self, size_t begin, size_t end, void *accumulator) {
    size_t longest_step = (end - begin) / PROBE_SHARE + 1;
    fw_stopwatch stopwatch = fw_stopwatch_start();
    fw_duration before = 0;
    for (size_t next = begin, step = 1;;) {
        run_leaf(self, next, next + step, accumulator);
        if ((next += step) == end) return end;
        fw_duration elapsed = fw_elapsed(stopwatch);
        double each = (double)(elapsed > before ? elapsed - before : 1) / (double)step;
        /* The first index alone is trusted only when no page fault could explain it. */
        bool is_measured = elapsed - before >= (step > 1 ? SHORTEST_PROBE : WORTH_SHARING);
        if (is_measured && each * (double)(end - next) >= WORTH_SHARING) {
            self->grain = grain_for(self, end - next, each);
            return next;
        }
        double fits = WORTH_SHARING / 4.0 / each + 2;
        size_t most = smaller(longest_step, end - next);
        step = step < most / PROBE_GROWTH ? step * PROBE_GROWTH : most;
        if (fits < (double)step) step = (size_t)fits;
        before = elapsed;
    }
}

/* With few indices, a slow first one run alone would be much of the loop. So unless the body is
 * known to be cheap, such a loop forks at once. */
FW_VOID_TASK(split_by_time, (loop *, self), (size_t, begin), (size_t, end), (void *, accumulator)) {
    bool has_few = end - begin < 2 * self->threads * LEAVES_PER_THREAD;
    if (has_few && !was_cheap(self)) {
        self->grain = 1;
        fw_stopwatch stopwatch = fw_stopwatch_start();
        FW_CALL(split, self, begin, end, accumulator);
        remember(self, fw_elapsed(stopwatch) * (int64_t)self->threads < WORTH_SHARING * 4);
        return;
    }
    size_t rest = probe(self, begin, end, accumulator);
    if (has_few) remember(self, rest == end && end - begin > 1);
    if (rest < end) FW_CALL(split, self, rest, end, accumulator);
}

static fw_status run_loop(fw_pool *pool, loop *self, size_t begin, size_t end, void *accumulator) {
    fw_status status = fw_pool_check(pool);
    if (status != FW_OK) return status;
    if (begin >= end) return begin == end ? FW_OK : FW_BAD_RANGE;
    if (self->grain != FW_AUTO_GRAIN)
        return FW_RUN(pool, NULL, split, self, begin, end, accumulator);
    self->threads = (size_t)fw_pool_settings(pool)->threads;
    return FW_RUN(pool, NULL, split_by_time, self, begin, end, accumulator);
}

fw_status fw_for(fw_pool *pool, size_t begin, size_t end, size_t grain, fw_range_function *body,
                 void *context) {
    if (!body) return FW_NULL_ARGUMENT;
    loop self = {.body = body, .context = context, .alignment = 1, .grain = grain};
    return run_loop(pool, &self, begin, end, NULL);
}

fw_status fw_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                    const fw_reducer *reducer, void *context, void *result) {
    if (!reducer || !reducer->fold || !reducer->combine || !result) return FW_NULL_ARGUMENT;
    if (reducer->size == 0 || reducer->size > FW_MAX_ACCUMULATOR) return FW_BAD_ACCUMULATOR;
    loop self = {.reducer = reducer,
                 .context = context,
                 .size = reducer->size,
                 .alignment = alignment_like(result, reducer->size),
                 .grain = grain};
    unsigned char identity[reducer->size];
    self.identity = memcpy(identity, result, reducer->size);
    return run_loop(pool, &self, begin, end, result);
}

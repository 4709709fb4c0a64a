/* The sort's decisions: a quicksort that forks its halves, and shares out the passes over ranges
 * that are too few to occupy every thread. It sees the elements only through an fw_sorter. */
#include <forkwise/detail/sorter.h>

#include "base/callback.h"
#include "base/minmax.h"
#include "base/stopwatch.h"
#include "pool/service.h"

#include <forkwise/parallel.h>
#include <forkwise/task.h>

/* A sort with less than this left to do is over before a sleeper could have taken its share. */
#define WORTH_SHARING (16 * FW_MICROSECOND)

/* The least work for a fork. */
#define WORTH_FORKING (2 * FW_MICROSECOND)

enum {
    SMALLEST_PIECE = 8192, /* of a pass that threads share */
    MOST_PIECES = 256,
    PIECES_PER_THREAD = 4,
    USUAL_GRAIN = 256,
    SMALLEST_SHARE = 1024,
    LONGEST_INSERTION = 48,
    LARGEST_BY_ONE_TRIPLE = 96
};

typedef struct sort {
    fw_sorter sorter;
    void *range;
    fw_pool *pool;
    const fw_stop *stop;
    size_t share;    /* of the elements, for one thread */
    size_t grain;    /* no range this short is forked; 0 until the first partition is timed */
    unsigned levels; /* that perfect pivots would take */
} sort;

/* A range that is still to be sorted. */
typedef struct part {
    size_t begin, end;
    unsigned depth;
    bool has_floor; /* the element before it is in its place, and so no greater than any in it */
    bool looks_in_order;
} part;

static unsigned levels_of(size_t count) {
    return 64 - (unsigned)__builtin_clzll(count | 1);
}

static bool is_stopped(const sort *self) {
    return self->stop && fw_load(&self->stop->requested, FW_RELAXED);
}

static bool less(const sort *self, size_t left, size_t right) {
    bool is_less;
    FW_CALLBACK(is_less = self->sorter.less(self->range, left, right));
    return is_less;
}

static void swap(const sort *self, size_t first, size_t second) {
    if (first != second) FW_CALLBACK(self->sorter.swap(self->range, first, second));
}

/* --- Passes over a range --- */

/* How many threads should share a pass over that many elements. */
static size_t threads_for(const sort *self, size_t count) {
    return count < self->share ? 1 : (count + self->share / 2) / self->share;
}

/* A pass must be made, so this thread makes it if the pool will not. */
static void share_pass(const sort *self, size_t count, size_t grain, fw_range_function *body,
                       void *context) {
    if (fw_for(self->pool, 0, count, grain, body, context) != FW_OK) body(context, 0, count);
}

typedef struct pass {
    const sort *sort;
    size_t begin, end;
    FW_ATOMIC(bool) has_descent;
} pass;

static void pass_over(pass *self, size_t count, fw_range_function *body) {
    if (threads_for(self->sort, self->end - self->begin) > 1)
        share_pass(self->sort, count, FW_AUTO_GRAIN, body, self);
    else
        body(self, 0, count);
}

static void mirror(void *a_pass, size_t from, size_t to) {
    const pass *self = a_pass;
    FW_CALLBACK(self->sort->sorter.swap_many(self->sort->range, self->begin + from,
                                             self->end - 1 - from, to - from, true));
}

static void reverse(const sort *self, size_t begin, size_t end) {
    pass_over(&(pass){self, begin, end, false}, (end - begin) / 2, mirror);
}

/* The indices are those of pairs of neighbours. */
static void seek_descent(void *a_pass, size_t from, size_t to) {
    pass *self = a_pass;
    for (; from < to && !fw_load(&self->has_descent, FW_RELAXED); from += SMALLEST_PIECE) {
        size_t end = self->begin + fw_min(to, from + SMALLEST_PIECE) + 1;
        bool is_sorted;
        FW_CALLBACK(is_sorted =
                        self->sort->sorter.is_sorted(self->sort->range, self->begin + from, end));
        if (!is_sorted) fw_store(&self->has_descent, true, FW_RELAXED);
    }
}

static bool is_sorted(const sort *self, size_t begin, size_t end) {
    pass search = {self, begin, end, false};
    pass_over(&search, end - begin - 1, seek_descent);
    return !fw_load(&search.has_descent, FW_RELAXED);
}

/* --- Partitioning --- */

static size_t partition_alone(const sort *self, size_t begin, size_t end, const fw_pivot *pivot) {
    size_t firsts;
    FW_CALLBACK(firsts = self->sorter.partition(self->range, begin, end, pivot));
    return begin + firsts;
}

/* Each piece of the range is partitioned by itself. That tells where the whole range's boundary is,
 * and leaves as many strays on one side of it as on the other, which then swap in pairs. */
typedef struct pieces {
    const sort *sort;
    const fw_pivot *pivot;
    size_t begin, end, length;
    size_t boundary;
    size_t boundaries[MOST_PIECES];
} pieces;

typedef struct span {
    size_t begin, end;
} span;

static span piece_at(const pieces *self, size_t piece) {
    size_t begin = self->begin + piece * self->length;
    return (span){begin, begin + fw_min(self->length, self->end - begin)};
}

static void partition_pieces(void *the_pieces, size_t from, size_t to) {
    pieces *self = the_pieces;
    for (size_t piece = from; piece < to; piece++) {
        span all = piece_at(self, piece);
        self->boundaries[piece] = partition_alone(self->sort, all.begin, all.end, self->pivot);
    }
}

/* A piece's elements that lie before the boundary and belong after it, or the opposite. */
static span strays_of(const pieces *self, size_t piece, bool lie_before) {
    span all = piece_at(self, piece);
    size_t own = self->boundaries[piece];
    return lie_before ? (span){own, fw_max(own, fw_min(all.end, self->boundary))}
                      : (span){fw_min(own, fw_max(all.begin, self->boundary)), own};
}

/* Walks over the strays of one side. */
typedef struct cursor {
    bool lie_before;
    size_t next_piece;
    span rest;
} cursor;

/* There must be a stray after those that it skips. */
static void skip(const pieces *self, cursor *at, size_t count) {
    while (count >= at->rest.end - at->rest.begin) {
        count -= at->rest.end - at->rest.begin;
        at->rest = strays_of(self, at->next_piece++, at->lie_before);
    }
    at->rest.begin += count;
}

static void swap_strays(void *the_pieces, size_t from, size_t to) {
    const pieces *self = the_pieces;
    cursor before = {.lie_before = true}, after = {.lie_before = false};
    for (size_t step = from; from < to; from += step) {
        skip(self, &before, step);
        skip(self, &after, step);
        step = fw_min(to - from, fw_min(before.rest.end - before.rest.begin,
                                        after.rest.end - after.rest.begin));
        FW_CALLBACK(self->sort->sorter.swap_many(self->sort->range, before.rest.begin,
                                                 after.rest.begin, step, false));
    }
}

/* Out of line, to keep the boundaries out of the recursion's frames. */
__attribute__((noinline)) static size_t partition_in_pieces(const sort *self, size_t begin,
                                                            size_t end, const fw_pivot *pivot,
                                                            size_t most) {
    pieces all = {self, pivot, begin, end, (end - begin - 1) / most + 1, .boundary = begin};
    size_t count = (end - begin - 1) / all.length + 1, strays = 0;
    share_pass(self, count, 1, partition_pieces, &all);
    for (size_t piece = 0; piece < count; piece++)
        all.boundary += all.boundaries[piece] - piece_at(&all, piece).begin;
    for (size_t piece = 0; piece < count; piece++) {
        span some = strays_of(&all, piece, true);
        strays += some.end - some.begin;
    }
    share_pass(self, strays, fw_max(strays / count, SMALLEST_PIECE), swap_strays, &all);
    return all.boundary;
}

static size_t partition(const sort *self, size_t begin, size_t end, const fw_pivot *pivot) {
    size_t most = fw_min((end - begin) / SMALLEST_PIECE, MOST_PIECES);
    size_t threads = most > 1 ? threads_for(self, end - begin) : 1;
    if (threads == 1) return partition_alone(self, begin, end, pivot);
    return partition_in_pieces(self, begin, end, pivot, fw_min(most, threads * PIECES_PER_THREAD));
}

/* --- Choosing a pivot --- */

/* A sample has one element from each of some equal strides of a part. Its triples, each spread over
 * the whole part, also tell whether the part is in some order already. */
typedef struct sample {
    const sort *sort;
    size_t stride;
    uint64_t random;
    size_t with_descents[3]; /* how many triples had none, one and two */
} sample;

static size_t pick(sample *self, size_t stride_begin) {
    self->random = self->random * UINT64_C(6364136223846793005) + 1;
    return stride_begin + (size_t)((self->random >> 32) * self->stride >> 32);
}

static fw_median median_of(const sort *self, const size_t three[3]) {
    fw_median median;
    FW_CALLBACK(median = self->sorter.median(self->range, three[0], three[1], three[2]));
    return median;
}

static inline size_t median_of_triple(sample *self, size_t first, size_t step) {
    size_t three[3];
    for (size_t i = 0; i < 3; i++) three[i] = pick(self, first + i * step);
    fw_median median = median_of(self->sort, three);
    self->with_descents[median.descents]++;
    return three[median.which];
}

/* The median of medians of `triples` triples, in the strides that are `step` elements apart. */
static size_t pseudo_median(sample *self, size_t first, size_t step, size_t triples) {
    size_t three[3];
    for (size_t i = 0; i < 3; i++)
        three[i] = triples == 3 ? median_of_triple(self, first + i * step, 3 * step)
                                : pseudo_median(self, first + i * step, 3 * step, triples / 3);
    return three[median_of(self->sort, three).which];
}

/* The sample triples as the part grows eightfold. It depends on the part alone, unless the pivots
 * have been so bad that the input must have been made to defeat them. A part that looks descending
 * is reversed. */
static size_t choose_pivot(const sort *self, part *todo) {
    size_t count = todo->end - todo->begin;
    sample taken = {self, .stride = count / 3, .random = count + todo->begin};
    if (todo->depth + levels_of(count) > self->levels + self->levels / 2)
        taken.random += fw_rough_now();
    if (count < LARGEST_BY_ONE_TRIPLE) return median_of_triple(&taken, todo->begin, taken.stride);
    size_t triples = 1;
    for (size_t rest = count; rest >= LARGEST_BY_ONE_TRIPLE; rest /= 8)
        triples *= 3, taken.stride /= 3;
    size_t pivot = pseudo_median(&taken, todo->begin, taken.stride, triples);
    size_t most = triples - triples / 4;
    bool descends = taken.with_descents[2] >= most;
    todo->looks_in_order = descends || taken.with_descents[0] >= most;
    if (!descends) return pivot;
    reverse(self, todo->begin, todo->end);
    return todo->end - 1 - (pivot - todo->begin);
}

/* --- The last resort, for a comparison that cheats or contradicts itself --- */

static void sift_down(const sort *self, size_t base, size_t count, size_t parent) {
    for (size_t child; parent < count / 2; parent = child) {
        child = 2 * parent + 1;
        child += child + 1 < count && less(self, base + child, base + child + 1);
        if (!less(self, base + parent, base + child)) return;
        swap(self, base + parent, base + child);
    }
}

__attribute__((noinline)) static void heapsort(const sort *self, size_t base, size_t count) {
    for (size_t parent = count / 2; parent-- > 0;) sift_down(self, base, count, parent);
    while (--count > 0 && !is_stopped(self)) {
        swap(self, base, base + count);
        sift_down(self, base, count, 0);
    }
}

/* --- The recursion --- */

/* Either sorts the part and returns false, or leaves a pivot in its place at *middle. */
static bool divide(const sort *self, part *todo, size_t *middle) {
    for (;;) {
        size_t count = todo->end - todo->begin;
        if (count < 2 || is_stopped(self)) return false;
        if (count <= (todo->looks_in_order ? LONGEST_INSERTION : FW_LONGEST_NETWORK)) {
            FW_CALLBACK(
                self->sorter.sort_short(self->range, todo->begin, count, todo->looks_in_order));
            return false;
        }
        if (todo->depth > 2 * self->levels) {
            heapsort(self, todo->begin, count);
            return false;
        }
        size_t chosen = choose_pivot(self, todo);
        if (todo->looks_in_order && is_sorted(self, todo->begin, todo->end)) return false;
        swap(self, todo->begin, chosen);
        /* A pivot that equals the floor is the part's least value, and all its ties are done. */
        bool is_least = todo->has_floor && !less(self, todo->begin - 1, todo->begin);
        fw_pivot pivot = {todo->begin, is_least, todo->looks_in_order};
        size_t boundary = partition(self, todo->begin + 1, todo->end, &pivot);
        if (!is_least) {
            swap(self, todo->begin, *middle = boundary - 1);
            return true;
        }
        todo->begin = boundary;
        todo->has_floor = false;
    }
}

static part lower_part(const part *whole, size_t middle) {
    return (part){whole->begin, middle, whole->depth + 1, whole->has_floor, whole->looks_in_order};
}

static part upper_part(const part *whole, size_t middle) {
    return (part){middle + 1, whole->end, whole->depth + 1, true, whole->looks_in_order};
}

static void sort_alone(const sort *self, part *todo) {
    for (size_t middle; divide(self, todo, &middle); *todo = upper_part(todo, middle)) {
        part lower = lower_part(todo, middle);
        sort_alone(self, &lower);
    }
}

/* From the time of the first partition, which every later level takes again. */
static size_t grain_for(const sort *self, size_t count, fw_duration took) {
    if (took <= WORTH_SHARING / self->levels) return SIZE_MAX;
    size_t grain = (size_t)(WORTH_FORKING / levels_of(USUAL_GRAIN)) * count / (size_t)took;
    return fw_max(fw_min(grain, USUAL_GRAIN), FW_LONGEST_NETWORK);
}

FW_VOID_TASK(sort_part, (sort *, self), (part, todo)) {
    size_t count = todo.end - todo.begin, middle;
    if (count <= self->grain) {
        sort_alone(self, &todo);
        return;
    }
    fw_stopwatch stopwatch = self->grain ? (fw_stopwatch){} : fw_stopwatch_start();
    if (!divide(self, &todo, &middle)) return;
    if (!self->grain) self->grain = grain_for(self, count, fw_elapsed(stopwatch));
    part lower = lower_part(&todo, middle), upper = upper_part(&todo, middle);
    if (count <= self->grain) {
        sort_alone(self, &lower);
        sort_alone(self, &upper);
        return;
    }
    FW_HANDLE(sort_part) forked;
    FW_FORK(forked, sort_part, self, upper);
    FW_CALL(sort_part, self, lower);
    FW_JOIN(forked, sort_part);
}

fw_status fw_sort_with(fw_pool *pool, fw_stop *stop, size_t count, const fw_sorter *sorter,
                       void *range) {
    fw_status status = fw_pool_check(pool);
    if (status != FW_OK || count < 2) return status;
    size_t threads = (size_t)fw_pool_settings(pool)->threads;
    sort self = {*sorter,
                 range,
                 pool,
                 stop,
                 .share = fw_max(count / threads, SMALLEST_SHARE),
                 .levels = levels_of(count)};
    return FW_RUN_STOPPABLE(pool, stop, NULL, sort_part, &self, (part){.end = count});
}

/* Reductions and scans. A thread folds each run of adjacent pieces into a *segment*, and the caller
 * then combines the segments in order. The first segment folds into the caller's own accumulator,
 * so a loop that nobody helps with allocates nothing. In a scan it is scanned at once, and the
 * others in a second loop, once the combining has told each what comes before it. */
#include "base/system.h"
#include "loops/range.h"

/* A scan's second loop takes whole segments, so they are kept short. */
enum { SEGMENTS_FOR_EACH_THREAD = 16 };

/* It follows its accumulator, in one block. */
typedef struct segment {
    size_t begin, end;
    void *accumulator;
    struct segment *next;
} segment;

typedef struct folding {
    fw_range_loop loop;
    fw_accumulators kind;
    fw_fold_function *scan; /* NULL for a reduction */
    size_t longest;         /* of a segment but the first */
    segment **in_order;
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(segment *) others;
    FW_ALIGNED(FW_CACHE_LINE) segment first;
} folding;

static segment *add_segment(folding *self, size_t begin) {
    const fw_accumulators *kind = &self->kind;
    size_t size = kind->reducer.size, padding = -size % _Alignof(segment);
    unsigned char *block = fw_accumulator_allocate(
        kind, kind->alignment > FW_CACHE_LINE ? kind->alignment : FW_CACHE_LINE,
        padding + sizeof(segment));
    if (!block) return NULL;
    segment *added = (segment *)(block + size + padding);
    *added = (segment){begin, begin, memcpy(block, kind->identity, size), NULL};
    added->next = fw_exchange(&self->others, added, FW_RELAXED); /* read after the loop */
    return added;
}

static void fold_piece(void *a_folding, size_t begin, size_t end, void **local) {
    folding *self = a_folding;
    if (fw_range_is_cut(&self->loop)) return;
    segment *into = begin == self->loop.job.begin ? &self->first : *local;
    bool continues =
        into && into->end == begin && (into == &self->first || begin - into->begin < self->longest);
    if (!continues && !(into = add_segment(self, begin))) {
        fw_store(&self->loop.status, FW_NO_MEMORY, FW_RELAXED);
        return;
    }
    *local = into;
    into->end = end;
    fw_fold_function *fold =
        self->scan && into == &self->first ? self->scan : self->kind.reducer.fold;
    fold(self->kind.context, begin, end, into->accumulator);
}

static void scan_segments(void *a_folding, size_t begin, size_t end) {
    folding *self = a_folding;
    for (size_t index = begin; index < end && !fw_range_is_cut(&self->loop); index++) {
        const segment *part = self->in_order[index];
        self->scan(self->kind.context, part->begin, part->end, part->accumulator);
    }
}

static int by_begin(const void *left, const void *right) {
    size_t a = (*(segment *const *)left)->begin, b = (*(segment *const *)right)->begin;
    return (a > b) - (a < b);
}

/* For a scan it leaves in each segment the reduction of all before it. The identity has served by
 * now, and is room for the swap. */
static void combine_in_order(folding *self, size_t count) {
    const fw_accumulators *kind = &self->kind;
    void *total = self->first.accumulator;
    qsort((void *)self->in_order, count, sizeof *self->in_order, by_begin);
    for (size_t index = 0; index < count; index++) {
        void *part = self->in_order[index]->accumulator;
        if (self->scan) memcpy(kind->identity, total, kind->reducer.size);
        fw_accumulator_combine(kind, total, part);
        if (self->scan) memcpy(part, kind->identity, kind->reducer.size);
    }
}

static fw_status finish_segments(folding *self, fw_status status) {
    segment *others = fw_load(&self->others, FW_RELAXED);
    size_t count = 0;
    for (segment *part = others; part; part = part->next) count++;
    if ((self->in_order = (segment **)malloc(count * sizeof *self->in_order))) {
        size_t index = 0;
        for (segment *part = others; part; part = part->next) self->in_order[index++] = part;
        combine_in_order(self, count);
    } else {
        status = FW_NO_MEMORY;
    }
    if (status == FW_OK && self->scan) {
        fw_range_loop again = {.pool = self->loop.pool,
                               .job.end = count,
                               .job.body = {scan_segments, NULL, self},
                               .function =
                                   self->loop.function + (uintptr_t)__builtin_clzll(self->longest)};
        status = fw_range_share(&again);
        if (status == FW_OK) status = fw_load(&self->loop.status, FW_RELAXED);
    }
    free((void *)self->in_order);
    for (segment *part = others; part; part = others) {
        others = part->next;
        free(part->accumulator);
    }
    return status;
}

static fw_status fold_and_finish(void *a_folding) {
    folding *self = a_folding;
    fw_status status = fw_range_share(&self->loop);
    return fw_load(&self->others, FW_RELAXED) ? finish_segments(self, status) : status;
}

static fw_status fold_in_segments(folding *self, void *result) {
    fw_range_loop *loop = &self->loop;
    loop->job.body = (fw_loop_body){NULL, fold_piece, self};
    loop->function = (uintptr_t)(self->scan ? self->scan : self->kind.reducer.fold);
    loop->takes_two_passes = self->scan != NULL;
    self->first = (segment){loop->job.begin, loop->job.begin, result, NULL};
    fw_store(&self->others, NULL, FW_RELAXED);
    return fw_range_enter(loop, fold_and_finish, self);
}

/* `self` has its loop, reducer, context, scan and longest. */
static fw_status fold_range(folding *self, size_t grain, void *result) {
    fw_accumulators *kind = &self->kind;
    fw_range_loop *loop = &self->loop;
    if (!kind->reducer.fold || !kind->reducer.combine || !result) return FW_NULL_ARGUMENT;
    if (kind->reducer.size == 0) return FW_BAD_ACCUMULATOR;
    fw_status status = fw_range_check(loop->pool, loop->job.begin, loop->job.end);
    if (status != FW_OK || loop->job.begin == loop->job.end) return status;
    kind->alignment = fw_alignment_like(result, kind->reducer.size);
    unsigned char room[fw_accumulator_room(kind)];
    if (!(kind->identity = fw_accumulator_create(kind, room, result))) return FW_NO_MEMORY;
    status = grain == FW_AUTO_GRAIN ? fold_in_segments(self, result)
                                    : fw_range_halve(loop, grain, kind, result);
    fw_accumulator_destroy(kind, kind->identity);
    kind->identity = NULL;
    return status;
}

static fw_status reduce(fw_range_loop loop, size_t grain, const fw_reducer *reducer, void *context,
                        void *result) {
    if (!reducer) return FW_NULL_ARGUMENT;
    folding self; /* zeroing its padding would be much of a short loop's time */
    self.loop = loop;
    self.kind = (fw_accumulators){.reducer = *reducer, .context = context};
    self.scan = NULL;
    self.longest = SIZE_MAX;
    return fold_range(&self, grain, result);
}

fw_status fw_reduce(fw_pool *pool, size_t begin, size_t end, size_t grain,
                    const fw_reducer *reducer, void *context, void *result) {
    fw_range_loop loop = {.pool = pool, .job.begin = begin, .job.end = end};
    return reduce(loop, grain, reducer, context, result);
}

fw_status fw_reduce_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end, size_t grain,
                              const fw_reducer *reducer, void *context, void *result) {
    fw_range_loop loop = {
        .pool = pool, .job.begin = begin, .job.end = end, .job.is_stoppable = true, .stop = stop};
    return reduce(loop, grain, reducer, context, result);
}

static fw_status scan(fw_range_loop loop, const fw_scanner *scanner, void *context, void *total) {
    if (!loop.pool || !scanner || !scanner->scan) return FW_NULL_ARGUMENT;
    size_t segments = SEGMENTS_FOR_EACH_THREAD * (size_t)fw_pool_settings(loop.pool)->threads;
    folding self; /* not zeroed, as in a reduction */
    self.loop = loop;
    self.kind =
        (fw_accumulators){{scanner->size, scanner->fold, scanner->combine}, context, 0, NULL};
    self.scan = scanner->scan;
    self.longest = (loop.job.end - loop.job.begin) / segments + 1;
    return fold_range(&self, FW_AUTO_GRAIN, total);
}

fw_status fw_scan(fw_pool *pool, size_t begin, size_t end, const fw_scanner *scanner, void *context,
                  void *total) {
    fw_range_loop loop = {.pool = pool, .job.begin = begin, .job.end = end};
    return scan(loop, scanner, context, total);
}

fw_status fw_scan_stoppable(fw_pool *pool, fw_stop *stop, size_t begin, size_t end,
                            const fw_scanner *scanner, void *context, void *total) {
    fw_range_loop loop = {
        .pool = pool, .job.begin = begin, .job.end = end, .job.is_stoppable = true, .stop = stop};
    return scan(loop, scanner, context, total);
}

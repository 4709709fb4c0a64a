/* What the tests of parallel loops share. */
#ifndef FW_TESTS_LOOP_BODIES_H
#define FW_TESTS_LOOP_BODIES_H

#include "actions.h"

/* Joining ranges is associative but does not commute. */
typedef struct range {
    size_t begin, end;
} range;

static inline void join_ranges(void *context, void *left, const void *right) {
    (void)context;
    range *first = left;
    const range *second = right;
    if (first->begin == first->end) first->begin = first->end = second->begin;
    CHECK_EQUAL(first->end, second->begin);
    first->end = second->end;
}

static inline void add_lengths(void *total, size_t begin, size_t end) {
    atomic_fetch_add((atomic_size_t *)total, end - begin);
}

/* Makes others help with a loop: one index waits for an index of the other end. */
typedef struct meeting {
    size_t count, waiter;
    bool is_armed;
    atomic_int far_end_ran;
} meeting;

static inline void meet(meeting *self, size_t begin, size_t end) {
    size_t far_end = self->waiter < self->count / 2 ? self->count - 1 : 0;
    if (begin <= far_end && far_end < end) increment(&self->far_end_ran);
    if (self->is_armed && begin <= self->waiter && self->waiter < end) {
        CHECK(end - begin < self->count);
        await_at_least(&self->far_end_ran, 1);
    }
}

#endif

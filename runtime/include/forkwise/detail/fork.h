/* The owner's half of fork and join, which is inlined into every task. docs/internals.md explains
 * the protocol; the other half is queues/fork_stack.c. */
#ifndef FORKWISE_DETAIL_FORK_H
#define FORKWISE_DETAIL_FORK_H

#include <forkwise/detail/api.h>
#include <forkwise/detail/atomic.h>
#include <forkwise/detail/compilers.h>

/* The room for a task's arguments, and then for its result. */
#define FW_MAX_TASK_BYTES 112
#define FW_TASK_ALIGNMENT 16

typedef struct fw_record fw_record;

/* Runs the task in `record`, whose forks go at `top`, and leaves the result in the record. With no
 * top it runs the task's plain copy. */
typedef void fw_thunk(fw_record *record, fw_record *top);

/* A record's `task` is a thunk's address, or one of these. */
enum {
    FW_RECORD_FREE, /* at or above the top */
    FW_RECORD_HOLE, /* joined, below a record that is not */
    FW_RECORD_BUSY  /* not to be stolen, and not to be reused yet */
};

FW_ALWAYS_INLINE fw_thunk *fw_thunk_at(uintptr_t task) {
    return (fw_thunk *)task; /* NOLINT(performance-no-int-to-ptr) */
}

struct fw_record {
    FW_ATOMIC(uintptr_t) task; /* written by the owner alone */
    FW_ATOMIC(uint32_t) marks; /* any mark sends the join out of line */
    FW_ATOMIC(uint32_t) hint;  /* the scheduler's */
    FW_ALIGNED(FW_TASK_ALIGNMENT) unsigned char payload[FW_MAX_TASK_BYTES];
};

/* A thread's guards. Thieves and sleepers zero both, under the lock of the thread's stack. */
typedef struct fw_guards {
    FW_ATOMIC(uintptr_t) record_limit; /* a fork at or above this address goes out of line */
    FW_ATOMIC(uint64_t) depth_limit;   /* a plain fork this deep leaves the plain copy */
    uint64_t entry_depth;              /* where the plain copy starts; the thread's own */
} fw_guards;

FW_API FW_THREAD_LOCAL fw_guards fw_this_guards;

/* One running task. It is always inlined away, and in simple tasks most of it is constant. */
typedef struct fw_frame {
    fw_record *base, *top;    /* this task's records; in the plain copy, NULL until it has any */
    uint64_t depth;           /* plain copy: grows with each fork that became a call */
    fw_thunk *task;           /* which task this is */
    void (*next_level)(void); /* what its calls to itself go to; or NULL */
    fw_record *after_hole;    /* just above its latest hole; NULL while it has none */
    unsigned forks;
    int64_t unjoined;
    bool is_wanted; /* plain copy: another worker wants work, so calls record */
    struct fw_ledger *ledger;
} fw_frame;

/* Returns NULL; or, if the records ran out, runs the task in place and returns a stand-in. */
FW_API fw_record *fw_fork_slow(fw_record *record) FW_NOEXCEPT;

typedef enum fw_join_outcome { FW_CALL_IT, FW_IN_RECORD, FW_IN_HANDLE } fw_join_outcome;

/* `top` is the top before this join. */
FW_API fw_join_outcome fw_join_slow(fw_record *record, fw_record *base, fw_record *top) FW_NOEXCEPT;

/* Frees the holes directly below `top`, and returns the new top. */
FW_API fw_record *fw_trim_holes(fw_record *base, fw_record *top) FW_NOEXCEPT;

FW_API void fw_join_all(fw_record *base) FW_NOEXCEPT;

/* The top of this thread's stack, for a plain frame that has met its guard at `depth`. */
FW_API fw_record *fw_leave_plain(uint64_t depth) FW_NOEXCEPT;

/* Joins a fork that the plain copy recorded; the result is then in the record or the handle. */
FW_API fw_join_outcome fw_join_late(fw_record *record, fw_record *base) FW_NOEXCEPT;

/* True only where the compiler can see that no fork came before, so never inside a loop. */
FW_ALWAYS_INLINE bool fw_count_fork(fw_frame *frame) {
    unsigned earlier = frame->forks++;
    frame->unjoined++;
    return __builtin_constant_p(earlier) && earlier == 0;
}

/* Publishes a record whose arguments are in place; returns as fw_fork_slow does. The release pairs
 * with the thief's acquire of `task`. The barrier pairs with the heavy one of a worker going to
 * sleep: either that worker sees this record, or this fork sees the guard it has zeroed. */
FW_ALWAYS_INLINE fw_record *fw_publish(fw_record *record, fw_thunk *thunk) {
    fw_store(&record->task, (uintptr_t)thunk, FW_RELEASE);
    fw_light_barrier();
    if (FW_LIKELY((uintptr_t)record < fw_load(&fw_this_guards.record_limit, FW_RELAXED)))
        return NULL;
    return fw_fork_slow(record);
}

/* Withdraws a record by writing `instead`, and returns its marks: with none, no thief can have it.
 * The barrier pairs with a thief's heavy one: either the thief sees the withdrawal, or this sees
 * the thief's mark. */
FW_ALWAYS_INLINE uint32_t fw_withdraw(fw_record *record, uintptr_t instead) {
    fw_store(&record->task, instead, FW_RELAXED);
    fw_light_barrier();
    return fw_load(&record->marks, FW_RELAXED);
}

/* The same pointer, in a way that the compiler cannot see through. A join that knows its record
 * from a register does not make its stores wait for the handle to load, which halves its cost on
 * processors that do not speculate past a store with an unknown address. */
FW_ALWAYS_INLINE fw_record *fw_from_register(fw_record *record) {
    __asm__ volatile("" : "+r"(record));
    return record;
}

/* One compare finds no marks and no hole. Marks never equal a record's address: they are odd once
 * it is stolen, and less than a page until then. */
FW_ALWAYS_INLINE fw_join_outcome fw_join_newest(fw_frame *frame, fw_record *record) {
    frame->top = record;
    uint32_t marks = fw_withdraw(record, FW_RECORD_FREE);
    if (FW_LIKELY(marks == (uintptr_t)frame->after_hole)) return FW_CALL_IT;
    fw_join_outcome outcome = marks ? fw_join_slow(record, frame->base, record + 1) : FW_CALL_IT;
    if (frame->after_hole) frame->top = fw_trim_holes(frame->base, record);
    if (frame->top == frame->base) frame->after_hole = NULL;
    return outcome;
}

/* Leaves the record in *joined, where its payload stays intact until the next fork. */
FW_ALWAYS_INLINE fw_join_outcome fw_join_record(fw_frame *frame, fw_record **joined) {
    fw_record *record = *joined;
    if (__builtin_constant_p(frame->forks) && frame->forks == 1) {
        frame->base = record;
        return fw_join_newest(frame, record);
    }
    if (__builtin_expect_with_probability(record + 1 == frame->top, 1, 0.75))
        return fw_join_newest(frame, *joined = fw_from_register(frame->top) - 1);
    fw_record *expected = fw_from_register(frame->after_hole);
    if (FW_LIKELY(record == frame->after_hole)) *joined = record = fw_from_register(expected);
    frame->after_hole = record + 1;
    if (FW_LIKELY(fw_withdraw(record, FW_RECORD_HOLE) == 0)) return FW_CALL_IT;
    return fw_join_slow(record, frame->base, frame->top);
}

FW_ALWAYS_INLINE void fw_join_frame(fw_frame *frame) {
    if (frame->base) fw_join_all(frame->base);
    frame->top = frame->base;
    frame->unjoined = 0;
}

/* --- Forks that a task returns without joining --- */

static __attribute__((cold, noinline, unused)) void fw_join_forgotten(fw_record *base) FW_NOEXCEPT {
    fw_join_all(base);
}

FW_ALWAYS_INLINE bool fw_is_provably_joined(const fw_frame *frame) {
    return __builtin_constant_p(frame->unjoined) && frame->unjoined == 0;
}

FW_ALWAYS_INLINE void fw_after_plain_join(fw_frame *frame) {
    if (FW_NEEDS_SIMPLE_EXIT_ && fw_is_provably_joined(frame)) frame->base = NULL;
}

/* `top` is the one that a recording copy started with. */
FW_ALWAYS_INLINE bool fw_may_have_forks(const fw_frame *frame, fw_record *top, bool is_plain) {
    if (FW_NEEDS_SIMPLE_EXIT_) return is_plain ? frame->base != NULL : frame->unjoined != 0;
    if (fw_is_provably_joined(frame)) return false;
    return is_plain ? frame->base != NULL : fw_load(&top->task, FW_RELAXED) != FW_RECORD_FREE;
}

/* Where the compiler can pair each fork with a join this is no code, and elsewhere one test. The
 * barrier rules out a tail call, which would put the join's frame where the task's variables were.
 */
FW_ALWAYS_INLINE void fw_leave_frame(const fw_frame *frame, fw_record *top, bool is_plain) {
    if (!fw_may_have_forks(frame, top, is_plain)) return;
    fw_join_forgotten(is_plain ? frame->base : top);
    __asm__ volatile("");
}

/* Gives the result of a task that has forked an integer register of its own. See compilers.h. */
FW_ALWAYS_INLINE void fw_keep_result_apart(const fw_frame *frame, void *result, size_t size) {
    uint64_t word = 0;
    if (!FW_NEEDS_RESULT_APART_ || size == 0 || size > sizeof word || !frame->forks) return;
    __builtin_memcpy(&word, result, size);
    __asm__ volatile("" : "+r"(word));
    __builtin_memcpy(result, &word, size);
}

#endif

/* Every construct that a user's fork/join workload may bring to a peer. It compiles as C++ too. */
#include <forkwise/workload.h>

enum { COUNT = 1000 };

/* Adding these up in any order but the indices' own is noticed. */
typedef struct span {
    size_t begin, end;
    bool is_broken;
} span;

static unsigned char visits[COUNT];

static void visit(void *unused, size_t begin, size_t end) {
    (void)unused;
    for (size_t i = begin; i < end; i++) visits[i] += fw_worker_index() < 3;
}

static void combine(void *unused, void *left_span, const void *right_span) {
    (void)unused;
    span *left = (span *)left_span;
    const span *right = (const span *)right_span;
    if (left->end == 0) left->begin = left->end = right->begin;
    if (right->end == 0) return;
    left->is_broken |= right->is_broken || left->end != right->begin;
    left->end = right->end;
}

static void fold(void *alignment, size_t begin, size_t end, void *total) {
    const span part = {begin, end, (uintptr_t)total % *(const size_t *)alignment != 0};
    combine(NULL, total, &part);
}

/* The span is the start of an accumulator of that size and alignment. */
static bool reduces_in_order(fw_pool *pool, size_t grain, size_t size, size_t alignment) {
    const fw_reducer reducer = {size, fold, combine};
    FW_ALIGNED(256) span total[200] = {};
    return fw_reduce(pool, 0, COUNT, grain, &reducer, &alignment, total) == FW_OK &&
           !total->is_broken && total->begin == 0 && total->end == COUNT;
}

static uint64_t run_loops(fw_pool *pool) {
    uint64_t whole = 0;
    for (size_t grain = 0; grain <= 7; grain += 7) {
        fw_for(pool, 0, COUNT, grain, visit, NULL);
        whole += reduces_in_order(pool, grain, sizeof(span), alignof(span)) &&
                 reduces_in_order(pool, grain, 256, 256) &&
                 reduces_in_order(pool, grain, FW_MAX_ACCUMULATOR + 256, 256);
    }
    return whole;
}

FW_VOID_TASK(mark, (size_t, index)) {
    visits[index]++;
}

FW_VOID_TASK(forgetful, (size_t, index)) {
    FW_HANDLE(mark) never_joined;
    FW_FORK(never_joined, mark, index);
}

FW_TASK(uint64_t, root, (fw_pool *, pool)) {
    FW_HANDLE(forgetful) handles[COUNT];
    for (size_t i = 0; i < COUNT; i++) FW_FORK(handles[i], forgetful, i);
    FW_JOIN_ALL();
    return run_loops(pool);
}

static const char *setup(fw_trial *trial) {
    trial->expected = 4 + COUNT;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    __builtin_memset(visits, 0, sizeof visits);
    const fw_status status = FW_RUN(trial->pool, &trial->answer, root, trial->pool);
    trial->answer += run_loops(trial->pool);
    for (size_t i = 0; i < COUNT; i++) trial->answer += visits[i] == 5;
    return status;
}

FW_WORKLOAD(.name = "fib", .setup = setup, .run = run)

/* Random task trees: any mix of forks, calls, nested runs and futures, joined in any order. */
#include "property.h"

#include <sched.h>

enum { MOST_CHILDREN = 6 };

/* Deals out the cells after the parent's own, in uneven shares. */
static unsigned split(tree parent, tree *children) {
    unsigned count = 0;
    cell *next = parent.cells + 1;
    for (uint32_t left = parent.size - 1; left > 0; count++) {
        uint32_t size = count + 1 < MOST_CHILDREN ? 1 + below(&parent.seed, left) : left;
        children[count] = (tree){roll(&parent.seed), next, size, parent.submits};
        next += size;
        left -= size;
    }
    return count;
}

static uint64_t hash_of(tree parent, const uint64_t *results, unsigned count) {
    uint64_t hash = parent.seed;
    for (unsigned i = 0; i < count; i++) hash = hash * 1000003 + results[i];
    return hash;
}

uint64_t grow_serially(tree self) {
    tree children[MOST_CHILDREN];
    uint64_t results[MOST_CHILDREN];
    unsigned count = split(self, children);
    for (unsigned i = 0; i < count; i++) results[i] = grow_serially(children[i]);
    return hash_of(self, results, count);
}

static uint64_t grow_nested(tree child) {
    uint64_t result = 0;
    CHECK_OK(FW_RUN(fw_current_pool(), &result, grow, child));
    return result;
}

static uint64_t grow_as_future(tree child) {
    fw_future *future;
    if (FW_SUBMIT(fw_current_pool(), &future, grow, child) != FW_OK) return grow_nested(child);
    uint64_t result = 0;
    CHECK_OK(FW_GET(future, &result, grow, FW_FOREVER));
    fw_future_release(future);
    return result;
}

static void maybe_give_way(dice *choices) {
    if (!one_in(choices, STEPS_PER_YIELD)) return;
    bool declares = one_in(choices, 4);
    if (declares) fw_blocking_begin();
    sched_yield();
    if (declares) fw_blocking_end();
}

/* Joins are mixed in among the forks, so records are reused while older ones are still out. */
FW_DEFINE_TASK(uint64_t, grow, (tree, self)) {
    note_run(self.cells);
    tree children[MOST_CHILDREN];
    uint64_t results[MOST_CHILDREN];
    struct {
        FW_HANDLE(grow) handle;
        unsigned child;
    } pending[MOST_CHILDREN];
    dice choices = ~self.seed;
    unsigned count = split(self, children);
    for (unsigned next = 0, forks = 0; next < count || forks > 0;) {
        maybe_give_way(&choices);
        uint32_t way = below(&choices, 256);
        if (forks > 0 && (next == count || way >= 208)) {
            unsigned chosen = below(&choices, forks), child = pending[chosen].child;
            results[child] = FW_JOIN(pending[chosen].handle, grow);
            CHECK(children[child].cells->witness);
            pending[chosen] = pending[--forks];
            continue;
        }
        if (way == 0 && self.submits) {
            results[next] = grow_as_future(children[next]);
        } else if (way < 4) {
            results[next] = grow_nested(children[next]);
        } else if (way < 32) {
            results[next] = FW_CALL(grow, children[next]);
        } else {
            FW_FORK(pending[forks].handle, grow, children[next]);
            pending[forks++].child = next;
        }
        next++;
    }
    return hash_of(self, results, count);
}

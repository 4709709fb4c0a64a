/* The yardstick for forks: Chase and Lev's deque for each thread, and victims picked at random. An
 * idle thread never sleeps, and a waiting join takes any task. */
#include "programs/runner.h"

#include "base/memory.h"
#include "base/system.h"

enum { SLOTS = 1 << 16 }; /* the widest fan fits, so a deque never grows */

typedef struct task {
    _Alignas(FW_CACHE_LINE) uint64_t (*run)(const struct task *self);
    shape *split;
    node node;
    double ns;
    uint64_t result;
    FW_ATOMIC(bool) is_done;
} task;

typedef struct worker {
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(int64_t) top;    /* thieves take here */
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(int64_t) bottom; /* the owner pushes and pops here */
    _Alignas(FW_CACHE_LINE) uint32_t random;
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(task *) slots[SLOTS];
} worker;

static struct {
    _Alignas(FW_CACHE_LINE) worker *workers;
    uint32_t count;
    task *leaves;
} crew;

static __thread worker *this_worker;

/* --- The deque --- */

static inline void push(worker *self, task *forked) {
    int64_t bottom = fw_load(&self->bottom, FW_RELAXED);
    fw_store(&forked->is_done, false, FW_RELAXED);
    fw_store(&self->slots[bottom % SLOTS], forked, FW_RELAXED);
    fw_store(&self->bottom, bottom + 1, FW_RELEASE);
}

/* False if the newest task was stolen. */
static inline bool pop(worker *self) {
    int64_t newest = fw_load(&self->bottom, FW_RELAXED) - 1;
    fw_store(&self->bottom, newest, FW_SEQ_CST);
    int64_t top = fw_load(&self->top, FW_SEQ_CST);
    if (top < newest) return true;
    bool is_ours =
        top == newest && fw_compare_exchange(&self->top, &top, top + 1, FW_SEQ_CST, FW_RELAXED);
    fw_store(&self->bottom, newest + 1, FW_RELAXED);
    return is_ours;
}

static task *steal(worker *victim) {
    int64_t top = fw_load(&victim->top, FW_SEQ_CST);
    if (top >= fw_load(&victim->bottom, FW_SEQ_CST)) return NULL;
    task *oldest = fw_load(&victim->slots[top % SLOTS], FW_RELAXED);
    return fw_compare_exchange(&victim->top, &top, top + 1, FW_SEQ_CST, FW_RELAXED) ? oldest : NULL;
}

/* --- Stealing --- */

static void try_a_victim(worker *self) {
    self->random = self->random * 1664525U + 1013904223U;
    task *stolen = steal(&crew.workers[(uint64_t)self->random * crew.count >> 32]);
    if (!stolen) {
        fw_pause(1);
        return;
    }
    stolen->result = stolen->run(stolen);
    fw_store(&stolen->is_done, true, FW_RELEASE);
}

static uint64_t await_thief(worker *self, task *stolen) {
    while (!fw_load(&stolen->is_done, FW_ACQUIRE)) try_a_victim(self);
    return stolen->result;
}

static void *steal_for_ever(void *self) {
    for (this_worker = self;;) try_a_victim(self);
    return NULL;
}

static void start(const sim_trial *trial) {
    crew.count = (uint32_t)trial->threads;
    crew.workers = this_worker = fw_reserve_pages(crew.count * sizeof(worker));
    crew.leaves = fw_reserve_pages(SLOTS * sizeof(task));
    if (!crew.workers || !crew.leaves) host_fail("out of memory");
    for (uint32_t i = 1; i < crew.count; i++) {
        crew.workers[i].random = i * 2654435761U;
        host_start_thread(steal_for_ever, &crew.workers[i]);
    }
}

/* --- The tasks --- */

static void tree(shape *split, node parent);

static uint64_t run_tree(const task *self) {
    tree(self->split, self->node);
    return 0;
}

static void tree(shape *split, node parent) {
    node forked, called;
    if (!split(parent, &forked, &called)) return;
    worker *self = this_worker;
    task child;
    child.run = run_tree;
    child.split = split;
    child.node = forked;
    push(self, &child);
    tree(split, called);
    if (pop(self))
        tree(split, forked);
    else
        await_thief(self, &child);
}

static uint64_t run_leaf(const task *self) {
    host_work(self->ns);
    return 0;
}

/* A deque gives its owner only the newest task, so that is where the owner starts. */
static void fan(size_t leaves, double ns) {
    for (size_t i = 0; i < leaves; i++) {
        crew.leaves[i].run = run_leaf;
        crew.leaves[i].ns = ns;
        push(this_worker, &crew.leaves[i]);
    }
    while (leaves > 0 && pop(this_worker)) run_leaf(&crew.leaves[--leaves]);
    for (size_t i = 0; i < leaves; i++) await_thief(this_worker, &crew.leaves[i]);
}

static uint64_t fibonacci(worker *self, uint64_t n);

static uint64_t run_fibonacci(const task *self) {
    return fibonacci(this_worker, self->node.size);
}

static uint64_t fork_fibonacci(worker *self, uint64_t n) {
    host_charge_fork();
    task left;
    left.run = run_fibonacci;
    left.node.size = n - 1;
    push(self, &left);
    uint64_t right = fibonacci(self, n - 2);
    return (pop(self) ? fibonacci(self, n - 1) : await_thief(self, &left)) + right;
}

static inline uint64_t fibonacci(worker *self, uint64_t n) {
    return n < 2 ? n : fork_fibonacci(self, n);
}

static uint64_t fib(int n) {
    return fibonacci(this_worker, (uint64_t)n);
}

const runner textbook_runner = {.start = start, .tree = tree, .fan = fan, .fib = fib};

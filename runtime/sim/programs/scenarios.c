/* The scenarios. All but `sum` grow with the number of threads. */
#include "programs/runner.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* --- Trees --- */

static bool halve(node parent, uint64_t leaf_size, double ns_each, node *forked, node *called) {
    if (parent.size <= leaf_size) {
        host_work((double)parent.size * ns_each);
        return false;
    }
    *forked = (node){parent.size / 2, 0};
    *called = (node){parent.size - parent.size / 2, 0};
    return true;
}

enum { SUM_ELEMENTS = 1000000, SUM_THRESHOLD = 1000 };
#define SUM_NS 0.11
enum { TREE_NS = 1000, COARSE_NS = 100000, SEARCH_NS = 100 };

static bool split_sum(node parent, node *forked, node *called) {
    return halve(parent, SUM_THRESHOLD, SUM_NS, forked, called);
}

static bool split_tree(node parent, node *forked, node *called) {
    return halve(parent, 1, TREE_NS, forked, called);
}

static bool split_coarse(node parent, node *forked, node *called) {
    return halve(parent, 1, COARSE_NS, forked, called);
}

/* The forked share is the cube of a uniform fraction, so most forks are small and a few are not. */
static bool split_search(node parent, node *forked, node *called) {
    host_work(SEARCH_NS);
    if (parent.size == 1) return false;
    uint64_t bits = (parent.seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    double fraction = (double)(bits >> 40) / (1 << 24);
    uint64_t size = 1 + (uint64_t)(fraction * fraction * fraction * (double)(parent.size - 1));
    *forked = (node){size, bits};
    *called = (node){parent.size - size, bits + 1};
    return true;
}

/* --- One run of each scenario, which returns its work in ns --- */

static double sum(const runner *on, size_t threads) {
    (void)threads;
    on->tree(split_sum, (node){SUM_ELEMENTS, 0});
    return SUM_ELEMENTS * SUM_NS;
}

static double even_tree(const runner *on, shape *split, size_t leaves, double ns) {
    on->tree(split, (node){leaves, 0});
    return (double)leaves * ns;
}

static double tree(const runner *on, size_t threads) {
    return even_tree(on, split_tree, 1024 * threads, TREE_NS);
}

static double coarse(const runner *on, size_t threads) {
    return even_tree(on, split_coarse, 8 * threads, COARSE_NS);
}

static double search(const runner *on, size_t threads) {
    size_t leaves = 5000 * threads;
    on->tree(split_search, (node){leaves, 0});
    return (double)(2 * leaves - 1) * SEARCH_NS;
}

static double wide(const runner *on, size_t threads) {
    on->fan(100 * threads, 10000);
    return 100.0 * (double)threads * 10000;
}

/* The first n with at least 800,000 forks a thread, so a million on average. It has
 * fib(n + 1) - 1 forks. */
static double fib(const runner *on, size_t threads) {
    int n = 1;
    uint64_t value = 1, next = 1;
    for (; next - 1 < 800000 * threads; n++) {
        next += value;
        value = next - value;
    }
    if (on->fib(n) != value) host_fail("fib gave a wrong answer");
    return (double)(next - 1);
}

static double loop_of(const runner *on, size_t indices) {
    on->loop(indices, 10);
    return (double)indices * 10;
}

static double loop_10us(const runner *on, size_t threads) {
    return loop_of(on, 1000 * threads);
}

static double loop_100us(const runner *on, size_t threads) {
    return loop_of(on, 10000 * threads);
}

static double loop_1ms(const runner *on, size_t threads) {
    return loop_of(on, 100000 * threads);
}

static double chains_of(const runner *on, size_t count, size_t length, double ns) {
    on->chains(count, length, ns);
    return (double)(count * length) * ns;
}

static double flat(const runner *on, size_t threads) {
    return chains_of(on, 100 * threads, 1, 10000);
}

static double events(const runner *on, size_t threads) {
    return chains_of(on, 4 * threads, 251, 1000);
}

/* --- The tables --- */

typedef enum style { FORKS, LOOPS, SUBMISSIONS } style;

typedef struct scenario {
    const char *name;
    double (*run)(const runner *on, size_t threads);
    style style;
    int warm_ups, runs;
    double idle_ns; /* before each timed run */
} scenario;

static const scenario scenarios[] = {
    {"sum", sum, FORKS, 2, 40, 0},
    {"tree", tree, FORKS, 2, 4, 0},
    {"coarse", coarse, FORKS, 2, 4, 0},
    {"search", search, FORKS, 1, 3, 0},
    {"wide", wide, FORKS, 2, 4, 0},
    {"fib", fib, FORKS, 0, 1, 0},
    {"loop-10us", loop_10us, LOOPS, 2, 40, 0},
    {"loop-100us", loop_100us, LOOPS, 2, 16, 0},
    {"loop-1ms", loop_1ms, LOOPS, 2, 4, 0},
    {"cold-loop", loop_100us, LOOPS, 2, 4, 5e6},
    {"flat", flat, SUBMISSIONS, 2, 4, 0},
    {"events", events, SUBMISSIONS, 2, 4, 0},
};

static const struct {
    const char *name;
    const runner *runner;
} yardsticks[] = {{"textbook", &textbook_runner}, {"team", &team_runner}};

const char *sim_scenario_name(size_t index) {
    return index < COUNT(scenarios) ? scenarios[index].name : NULL;
}

const char *sim_scheduler_name(size_t index) {
    size_t own = 0;
    while (pool_scheduler_name(own)) own++;
    if (index < own) return pool_scheduler_name(index);
    return index - own < COUNT(yardsticks) ? yardsticks[index - own].name : NULL;
}

static const scenario *scenario_called(const char *name) {
    for (size_t i = 0; i < COUNT(scenarios); i++)
        if (strcmp(scenarios[i].name, name) == 0) return &scenarios[i];
    host_fail("no such scenario");
}

static const runner *runner_for(const char *scheduler) {
    for (size_t i = 0; i < COUNT(yardsticks); i++)
        if (strcmp(yardsticks[i].name, scheduler) == 0) return yardsticks[i].runner;
    return &pool_runner;
}

bool sim_can_run(const char *scenario_name, const char *scheduler) {
    const runner *on = runner_for(scheduler);
    style needed = scenario_called(scenario_name)->style;
    return needed == FORKS   ? on->tree != NULL
           : needed == LOOPS ? on->loop != NULL
                             : on->chains != NULL;
}

sim_outcome sim_run(const sim_trial *trial) {
    const scenario *it = scenario_called(trial->scenario);
    const runner *on = runner_for(trial->scheduler);
    size_t threads = (size_t)trial->threads;
    on->start(trial);
    if (it->run == fib) tree(on, threads); /* fib itself would double the longest simulation */
    for (int run = 0; run < it->warm_ups * trial->repeat; run++) it->run(on, threads);
    sim_outcome outcome = {it->runs * trial->repeat, 0, it->run == fib};
    for (int run = 0; run < outcome.runs; run++) {
        if (it->idle_ns > 0) host_sleep(it->idle_ns);
        host_begin_timing();
        outcome.work += it->run(on, threads);
        host_end_timing();
    }
    return outcome;
}

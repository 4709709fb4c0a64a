/* The option pin_threads, on this machine's CPUs and on topologies made up for the test. */
#include "base/pinning.h"
#include "file_tree.h"
#include "process.h"

#include <errno.h>

#define SIBLINGS(cpu, list) \
    {"sys/devices/system/cpu/cpu" #cpu "/topology/thread_siblings_list", list}

/* `allowed` has a bit for each CPU, and `expected` a digit. */
static void check_order(unsigned allowed, const char *expected, const file *files) {
    char root[] = "topology-XXXXXX";
    make_tree(root, files);
    fw_cpus cpus = {};
    for (int cpu = 0; allowed >> cpu; cpu++)
        if (allowed >> cpu & 1) CPU_SET(cpu, cpus.mask);
    fw_pinning pinning;
    fw_pinning_init(&pinning, &cpus, root);
    remove_tree(root);
    int place = 0;
    for (; expected[place]; place++)
        CHECK_EQUAL(fw_pinning_cpu(&pinning, place), expected[place] - '0');
    CHECK_EQUAL(fw_pinning_cpu(&pinning, place), -1);
}

TEST(every_core_comes_before_any_sibling) {
    const file adjacent[] = {SIBLINGS(0, "0-1\n"), SIBLINGS(1, "0-1\n"), SIBLINGS(2, "2-3\n"),
                             SIBLINGS(3, "2-3\n"), SIBLINGS(4, "4\n"),   {}};
    check_order(0x1F, "02413", adjacent);
    check_order(0x0E, "123", adjacent);
    const file apart[] = {
        SIBLINGS(0, "0,2\n"), SIBLINGS(1, "1,3\n"), SIBLINGS(2, "0,2\n"), SIBLINGS(3, "1,3\n"), {}};
    check_order(0x0F, "0123", apart);
    check_order(0x0D, "032", apart);
}

TEST(cpus_of_unknown_cores_come_in_their_own_order) {
    check_order(0x2E, "1235",
                (const file[]){SIBLINGS(2, "-7\n"), SIBLINGS(3, "99999999999\n"), {}});
    check_order(0, "", (const file[]){{}});
}

/* --- Pools --- */

static atomic_bool is_refused;

WRAPPER(int, sched_setaffinity, pid_t thread, size_t size, const cpu_set_t *cpus) {
    if (!is_refused) return __real_sched_setaffinity(thread, size, cpus);
    errno = EPERM;
    return -1;
}

static fw_cpus own_cpus(void) {
    fw_cpus cpus = {};
    CHECK(sched_getaffinity(0, sizeof cpus.mask, cpus.mask) == 0);
    return cpus;
}

static int count_of(fw_cpus cpus) {
    return CPU_COUNT_S(sizeof cpus.mask, cpus.mask);
}

static void check_own_cpus(const fw_cpus *expected) {
    CHECK(CPU_EQUAL_S(sizeof expected->mask, own_cpus().mask, expected->mask));
}

typedef struct census {
    fw_cpus given;
    int pinned; /* the workers below this index */
    gate gate;
} census;

static void be_counted(void *a_census) {
    census *self = a_census;
    fw_cpus expected = self->given;
    if (fw_worker_index() < self->pinned) {
        fw_pinning pinning;
        fw_pinning_init(&pinning, &self->given, "");
        expected = (fw_cpus){};
        CPU_SET_S(fw_pinning_cpu(&pinning, fw_worker_index()), sizeof expected.mask, expected.mask);
    }
    check_own_cpus(&expected);
    fw_blocking_begin();
    wait_at_gate(&self->gate);
    fw_blocking_end();
}

/* Occupies every worker and two spares. */
static void check_workers_and_destroy(fw_pool *pool, int threads, int pinned) {
    census self = {own_cpus(), .pinned = pinned};
    for (int i = 1; i <= threads + 2; i++) {
        CHECK_OK(fw_execute(pool, be_counted, &self));
        await_at_least(&self.gate.arrived, i);
    }
    open_gate(&self.gate);
    CHECK_OK(fw_pool_destroy(pool));
}

SCHEDULER_TEST(workers_are_pinned_while_cpus_last_and_spares_are_not) {
    int cpus = count_of(own_cpus());
    options.pin_threads = FW_ON;
    options.threads = 1;
    check_workers_and_destroy(create_pool(options), 1, 1);
    options.threads = cpus + 1;
    check_workers_and_destroy(create_pool(options), cpus + 1, cpus);
}

TEST(workers_that_a_resize_adds_are_pinned) {
    int cpus = count_of(own_cpus());
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1, .pin_threads = FW_ON});
    CHECK_OK(fw_pool_resize(pool, cpus, cpus));
    check_workers_and_destroy(pool, cpus, cpus);
}

TEST(pinning_stays_within_the_creators_mask) {
    fw_cpus given = own_cpus(), last = {};
    int cpu = FW_MOST_CPUS - 1;
    while (!CPU_ISSET_S(cpu, sizeof given.mask, given.mask)) cpu--;
    CPU_SET_S(cpu, sizeof last.mask, last.mask);
    CHECK(sched_setaffinity(0, sizeof last.mask, last.mask) == 0);
    check_workers_and_destroy(create_pool((fw_pool_options){.threads = 2, .pin_threads = FW_ON}), 2,
                              0);
    CHECK(sched_setaffinity(0, sizeof given.mask, given.mask) == 0);
}

TEST(a_refusal_leaves_the_workers_free) {
    is_refused = true;
    check_workers_and_destroy(create_pool((fw_pool_options){.threads = 2, .pin_threads = FW_ON}), 2,
                              0);
    is_refused = false;
}

static thread_local bool is_caller;

FW_VOID_TASK(check_caller, (const fw_cpus *, given)) {
    CHECK(is_caller && fw_worker_index() == 0);
    check_own_cpus(given);
}

TEST(a_caller_still_borrows_a_seat_and_keeps_its_cpus) {
    fw_cpus given = own_cpus();
    fw_pool *pool = create_pool((fw_pool_options){.pin_threads = FW_ON});
    is_caller = true;
    CHECK_OK(FW_RUN(pool, NULL, check_caller, &given));
    CHECK_OK(fw_pool_destroy(pool));
    check_own_cpus(&given);
    CHECK_STATUS(fw_pool_create(&pool, &(fw_pool_options){.pin_threads = 3}), FW_BAD_SWITCH);
}

/* Under OMP_PROC_BIND, OpenMP pins the main thread, perhaps before the program begins. Pools must
 * still have the CPUs that the process was given. */
#include "actions.h"
#include "process.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int allowed_cpus(void) {
    cpu_set_t cpus;
    CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
    return CPU_COUNT(&cpus);
}

static int check_allowed(void *expected, void **value) {
    (void)value;
    CHECK_EQUAL(allowed_cpus(), *(int *)expected);
    return 0;
}

static void check_pool(fw_pool *pool, int allowed, int usable) {
    CHECK_EQUAL(counts_of(pool).threads, usable);
    CHECK_OK(finish(submit(pool, check_allowed, &allowed)));
}

static void check_when_bound(char *given) {
    int allowed = (int)strtol(given, &given, 10), usable = (int)strtol(given, NULL, 10);
    fw_pool *pool = create_pool((fw_pool_options){0});
    check_pool(pool, allowed, usable);
    CHECK_OK(fw_pool_destroy(pool));
    atomic_int team = 0;
#pragma omp parallel
    increment(&team);
    CHECK(team > 0);
    CHECK_OK(fw_default_pool(&pool));
    check_pool(pool, allowed, usable);
    CHECK_OK(fw_default_pool_destroy());
}

/* The program starts itself again, and passes on what it had. */
TEST(binding_by_openmp_does_not_confine_a_pool) {
    char *given = getenv("CPUS_BEFORE_BINDING"), cpus[32];
    if (given) {
        check_when_bound(given);
        return;
    }
    if (getenv("OMP_PROC_BIND") || getenv("OMP_PLACES")) {
        puts("skipped: this process is bound already");
        return;
    }
    snprintf(cpus, sizeof cpus, "%d %d", allowed_cpus(), fw_usable_cpus());
    static const char *const bindings[] = {"true", "close", "spread"};
    for (int i = 0; i < 3; i++) {
        pid_t child = start_child();
        if (child == 0) {
            CHECK(!setenv("CPUS_BEFORE_BINDING", cpus, 1) &&
                  !setenv("OMP_PROC_BIND", bindings[i], 1));
            CHECK(execl("/proc/self/exe", "openmp_test", (char *)NULL) == 0);
        }
        CHECK_EQUAL(exit_status_of(child), 0);
    }
}

/* Under a seccomp filter that refuses membarrier, thread names and the affinity mask. A filter
 * lasts, so each case has a child process. */
#include "process.h"
#include "tasks.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* The kernel's definitions, since a musl toolchain comes without the <linux/...> headers. */
enum { LOAD_WORD = 0x20, JUMP_IF_EQUAL = 0x15, RETURN = 0x06 };
enum { ALLOW = 0x7fff0000, FAIL_WITH = 0x00050000 };
enum { SET_FILTER = 1, ON_ALL_THREADS = 1 };
enum { SKIPPED = 77 };

typedef struct instruction {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
} instruction;

static void refuse(uint32_t system_call) {
    const instruction filter[] = {{LOAD_WORD, 0, 0, 0},
                                  {JUMP_IF_EQUAL, 0, 1, system_call},
                                  {RETURN, 0, 0, FAIL_WITH | EPERM},
                                  {RETURN, 0, 0, ALLOW}};
    const struct {
        unsigned short length;
        const instruction *filter;
    } program = {sizeof filter / sizeof *filter, filter};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (syscall(SYS_seccomp, SET_FILTER, ON_ALL_THREADS, &program) != 0) _exit(SKIPPED);
    CHECK(syscall(system_call, 0, 0, 0) == -1 && errno == EPERM);
}

static void in_child(void (*body)(fw_pool_options), fw_pool_options options) {
    pid_t child = start_child();
    if (child == 0) {
        body(options);
        _exit(0);
    }
    int status = exit_status_of(child);
    if (status == SKIPPED)
        puts("skipped: this kernel or emulator has no seccomp filters");
    else
        CHECK_EQUAL(status, 0);
    fflush(stdout);
}

FW_VOID_TASK(block_after_forking) {
    atomic_int arrivals = 0;
    FW_HANDLE(call) other;
    FW_FORK(other, call, meet, &arrivals);
    meet(&arrivals);
    FW_JOIN(other, call);
}

/* Results are right, a blocked owner's fork is still stolen, and the workers then sleep. */
static void check_and_destroy(fw_pool *pool, int threads) {
    for (int round = 0; round < 10; round++) {
        CHECK_EQUAL(run_fib(pool, 17), 1597);
        if (threads > 1) CHECK_OK(FW_RUN(pool, NULL, block_after_forking));
    }
    const fw_duration rest = 30 * FW_MILLISECOND;
    fw_duration before = cpu_time();
    sleep_for(rest);
    CHECK(cpu_time() - before < rest / 4);
    CHECK_OK(fw_pool_destroy(pool));
}

static void refuse_before_creation(fw_pool_options options) {
    refuse(SYS_membarrier);
    check_and_destroy(create_pool(options), options.threads);
}

POOL_TEST(membarrier_is_refused_from_the_start) {
    in_child(refuse_before_creation, options);
}

static void refuse_after_creation(fw_pool_options options) {
    fw_pool *pool = create_pool(options);
    CHECK_EQUAL(run_fib(pool, 17), 1597);
    refuse(SYS_membarrier);
    check_and_destroy(pool, options.threads);
}

POOL_TEST(membarrier_is_refused_once_the_pool_relies_on_it) {
    in_child(refuse_after_creation, options);
}

static void refuse_names_and_affinity(fw_pool_options options) {
    refuse(SYS_prctl);
    check_and_destroy(create_pool(options), options.threads);
    refuse(SYS_sched_getaffinity); /* last, since a sanitizer's own threads need it */
    CHECK_EQUAL(fw_usable_cpus(), 1);
}

TEST(names_and_the_affinity_mask_are_refused) {
    in_child(refuse_names_and_affinity, (fw_pool_options){.threads = 2});
}

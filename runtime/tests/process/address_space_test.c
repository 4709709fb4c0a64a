/* The default stacks and records shrink to fit a limit on address space, as batch systems set. */
#include "actions.h"
#include "process.h"
#include "tasks.h"

#include <sys/resource.h>

SCHEDULER_TEST(sixty_four_threads_fit_in_four_gibibytes) {
    pid_t child = start_child();
    if (child > 0) {
        CHECK_EQUAL(exit_status_of(child), 0);
        return;
    }
    const rlim_t limit = (rlim_t)4 << 30;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0);
    options.threads = 64;
    fw_pool *pool = create_pool(options);
    gate all = {0};
    occupy(pool, options.threads, &all);
    open_gate(&all);
    CHECK_EQUAL(run_fib(pool, 24), 46368);
    CHECK_OK(fw_pool_destroy(pool));
    _exit(0);
}

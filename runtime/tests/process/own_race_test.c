/* Built under ThreadSanitizer only. The library's synchronisation must not hide a user's race. */
#include "process.h"
#include "tasks.h"

#include <stdio.h>
#include <string.h>

static int contested;

static void race(void *arrivals) {
    meet(arrivals);
    contested++;
    meet((atomic_int *)arrivals + 1);
}

FW_VOID_TASK(race_with_a_fork, (atomic_int *, arrivals)) {
    FW_HANDLE(call) other;
    FW_FORK(other, call, race, arrivals);
    race(arrivals);
    FW_JOIN(other, call);
}

static void start_race(fw_pool_options options, bool forks) {
    atomic_int arrivals[2] = {0, 0};
    fw_pool *pool = create_pool(options);
    if (forks) CHECK_OK(FW_RUN(pool, NULL, race_with_a_fork, arrivals));
    for (int i = 0; !forks && i < 2; i++) CHECK_OK(fw_execute(pool, race, arrivals));
    CHECK_OK(fw_pool_destroy(pool));
}

/* The sanitizer can miss two accesses that it checks at the very same moment. */
static bool is_reported(fw_pool_options options, bool forks) {
    FILE *log = tmpfile();
    CHECK(log);
    pid_t child = start_child();
    if (child == 0) {
        dup2(fileno(log), STDERR_FILENO);
        start_race(options, forks);
        _exit(0);
    }
    exit_status_of(child);
    char text[16384] = "";
    CHECK_EQUAL(fseek(log, 0, SEEK_SET), 0);
    bool has_text = fread(text, 1, sizeof text - 1, log) > 0;
    fclose(log);
    return has_text && strstr(text, "ThreadSanitizer: data race") && strstr(text, "contested");
}

POOL_TEST(a_race_between_tasks_is_reported) {
    if (options.threads != 2) return;
    for (int forks = 0; forks <= 1; forks++)
        CHECK(is_reported(options, forks) || is_reported(options, forks));
}

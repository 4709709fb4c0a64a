/* Without a handler, a failure that nobody observed leaves a line on standard error. */
#include "actions.h"
#include "process.h"

#include <stdio.h>
#include <string.h>

static atomic_int frozen_second; /* 0 while the clock runs */

WRAPPER(int, clock_gettime, clockid_t clock, struct timespec *time) {
    int result = __real_clock_gettime(clock, time), second = frozen_second;
    if (second) *time = (struct timespec){second, 0};
    return result;
}

static FILE *capture;
static int real_stderr;

static void begin_capture(void) {
    CHECK((capture = tmpfile()) && (real_stderr = dup(STDERR_FILENO)) >= 0);
    CHECK(dup2(fileno(capture), STDERR_FILENO) >= 0);
}

/* Returns the number of lines, and leaves the last one in `line`. */
static int end_capture(char line[static 200]) {
    CHECK(dup2(real_stderr, STDERR_FILENO) >= 0 && close(real_stderr) == 0);
    CHECK(fseek(capture, 0, SEEK_SET) == 0);
    int lines = 0;
    while (fgets(line, 200, capture)) lines++;
    fclose(capture);
    return lines;
}

TEST(each_kind_of_unobserved_failure_is_written_and_no_other) {
    char line[200];
    probe fails = {.error = 42};
    begin_capture();
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    CHECK_STATUS(finish(submit_probe(pool, &fails)), FW_FAILED);
    CHECK_OK(fw_submit(pool, NULL, PROBE(&fails)));
    CHECK_OK(fw_schedule(pool, NULL, PROBE(&fails), 0));
    CHECK_OK(fw_schedule_every(pool, NULL, PROBE(&fails), 0, AN_HOUR, FW_FIXED_DELAY));
    fw_group *group;
    CHECK_OK(fw_group_create(&group, pool, NULL, NULL, NULL));
    CHECK_OK(fw_group_submit(group, PROBE(&fails)));
    fw_group_release(group);
    await_at_least(&fails.ends, 5);
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(end_capture(line), 4);
    CHECK(strstr(line, "forkwise: ") == line && strstr(line, "error 42"));
}

TEST(a_handler_takes_the_place_of_the_line) {
    char line[200];
    reports seen = {0};
    probe fails = {.error = 42};
    begin_capture();
    fw_pool *pool = create_reporting_pool((fw_pool_options){.threads = 1}, &seen);
    CHECK_OK(fw_submit(pool, NULL, PROBE(&fails)));
    CHECK_OK(fw_pool_destroy(pool));
    CHECK_EQUAL(end_capture(line), 0);
    CHECK_EQUAL(seen.sum, 42);
}

TEST(ten_lines_a_second_are_written_and_the_last_says_so) {
    for (int second = 1; second <= 3; second++) {
        char line[200];
        frozen_second = second;
        begin_capture();
        for (int i = 0; i < 1000; i++) {
            fw_promise *promise;
            CHECK_OK(fw_promise_create(&promise, NULL));
            CHECK_OK(fw_promise_fail(promise, 7));
            fw_promise_release(promise);
        }
        CHECK_EQUAL(end_capture(line), 10);
        CHECK(strstr(line, "left out"));
    }
    frozen_second = 0;
}

/* An alarm service: alarms that ring once, one that is cancelled, and a heartbeat that repeats
 * until the service shuts down. Each alarm is allocated, and its cleanup frees it however it ends.
 */
#include "require.h"

typedef struct alarm {
    const char *label;
    int64_t due;
} alarm;

static int rung, rung_early; /* the pool runs one task at a time */

static int ring(void *arg, void **value) {
    (void)value;
    const alarm *self = arg;
    fw_duration late = fw_now() - self->due;
    printf("%s (%lld us late)\n", self->label, (long long)(late / FW_MICROSECOND));
    rung++;
    rung_early += late < 0;
    return 0;
}

/* `handle` may be NULL. */
static fw_status set_alarm(fw_pool *pool, fw_future **handle, const char *label,
                           fw_duration delay) {
    alarm *made = malloc(sizeof *made);
    if (!made) return FW_NO_MEMORY;
    *made = (alarm){label, fw_now() + delay};
    fw_action action = {.function = ring, .arg = made, .cleanup = free};
    fw_status status = fw_schedule_at(pool, handle, &action, made->due);
    if (status != FW_OK) free(made); /* a refused argument stays ours */
    return status;
}

static int beat(void *beats, void **value) {
    (void)value;
    puts("heartbeat");
    return (int)fw_latch_count_down(beats);
}

int main(void) {
    fw_pool *pool;
    fw_pool_options options = fw_single_preset();
    REQUIRE(fw_pool_create(&pool, &options));

    fw_future *meeting;
    REQUIRE(set_alarm(pool, NULL, "take the bread out", 60 * FW_MILLISECOND));
    REQUIRE(set_alarm(pool, NULL, "the tea is ready", 15 * FW_MILLISECOND));
    REQUIRE(set_alarm(pool, &meeting, "go to the meeting", 3600 * FW_SECOND));
    REQUIRE(fw_future_cancel(meeting));
    fw_future_release(meeting);

    fw_latch *beats;
    REQUIRE(fw_latch_create(&beats, 3));
    REQUIRE(fw_schedule_every(pool, NULL, &(fw_action){.function = beat, .arg = beats}, 0,
                              10 * FW_MILLISECOND, FW_FIXED_RATE));
    REQUIRE(fw_latch_wait(beats, FW_FOREVER));

    /* This cancels the heartbeat, and waits for the alarms that are still set. */
    REQUIRE(fw_pool_destroy(pool));
    fw_latch_destroy(beats);
    return rung == 2 && rung_early == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

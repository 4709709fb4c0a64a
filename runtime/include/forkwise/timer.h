/* Timers: actions that a pool runs later, or again and again. Any thread may call any of these.
 *
 * A timer's handle is a future; cancelling it frees the timer's place at once. No run is early, and
 * timers with equal deadlines are queued in the order they were made. A one-shot timer is an
 * accepted task: wait-idle and destroy wait for it, and shutdown-now cancels it. A periodic one
 * does not keep its pool from being idle. A pool refuses a timer with FW_REJECTED if `capacity`
 * have yet to start. */
#ifndef FORKWISE_TIMER_H
#define FORKWISE_TIMER_H

#include <forkwise/future.h>

typedef enum fw_repeat {
    FW_FIXED_RATE,          /* runs are due a period apart; those that were missed are skipped */
    FW_FIXED_RATE_CATCH_UP, /* the same, but missed runs are made up, one after another */
    FW_FIXED_DELAY          /* each run is due a period after the last one ended */
} fw_repeat;

/* Runs the action once, `delay` from now. */
FW_API fw_status fw_schedule(fw_pool *pool, fw_future **future, const fw_action *action,
                             fw_duration delay);

/* Runs the action once, when fw_now() has reached `instant`. */
FW_API fw_status fw_schedule_at(fw_pool *pool, fw_future **future, const fw_action *action,
                                int64_t instant);

/* Runs the action `delay` from now, and then repeatedly until it is cancelled or the pool is shut
 * down. Its runs never overlap. A run that fails goes to the pool's on_error, and the timer goes
 * on.
 */
FW_API fw_status fw_schedule_every(fw_pool *pool, fw_future **future, const fw_action *action,
                                   fw_duration delay, fw_duration period, fw_repeat repeat);

#endif

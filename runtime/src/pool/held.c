/* Holds: work that is accepted before it is ready, such as a timer or a continuation. */
#include "pool/backlog.h"
#include "pool/counters.h"
#include "pool/line.h"
#include "pool/placement.h"

fw_status fw_pool_hold(fw_pool *pool) {
    fw_counters *counters = fw_counters_enter(pool);
    bool is_open = fw_counters_is_open(pool, counters);
    fw_count(is_open ? &counters->opened : &counters->rejected, 1);
    fw_counters_leave(counters);
    return is_open ? FW_OK : FW_SHUT_DOWN;
}

void fw_pool_hold_more(fw_pool *pool) {
    fw_counters *counters = fw_counters_enter(pool);
    fw_count(&counters->opened, 1);
    fw_counters_leave(counters);
}

void fw_pool_end_hold(fw_pool *pool, fw_ending ending) {
    fw_counters *counters = fw_counters_enter(pool);
    fw_counters_close(pool, counters, ending);
    fw_counters_leave(counters);
}

bool fw_pool_take_turn(fw_pool *pool) {
    fw_seat *seat = fw_seat_in(pool);
    if (!seat || fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING || fw_attention(pool) ||
        fw_backlog_count(pool, 1) > 0)
        return false;
    fw_count(&seat->counters.opened, 1);
    fw_count(&seat->counters.completed, 1);
    return true;
}

static bool queue_held(fw_pool *pool, fw_counters *counters, fw_work *work) {
    bool steals = pool->scheduler->steal != NULL;
    bool may_place = steals ? counters->worker != NULL : fw_line_size(pool, FW_FOR_ROOM) == 0;
    fw_job job = fw_job_of(work);
    size_t one = 1;
    return (may_place &&
            fw_place(pool, fw_sender_at(counters, work->priority), &job, &one) == FW_OK) ||
           fw_line_join(pool, counters, steals ? FW_FOR_WORKER : FW_FOR_ROOM, work);
}

bool fw_pool_submit_held(fw_pool *pool, fw_work *work) {
    fw_counters *counters = fw_counters_enter(pool);
    bool is_stopping = fw_load(&pool->phase, FW_RELAXED) == FW_STOPPING;
    bool is_taken = is_stopping || queue_held(pool, counters, work);
    fw_counters_leave(counters);
    if (is_stopping) {
        fw_job_drop(pool, fw_job_of(work), FW_CANCELLED);
        fw_pool_end_hold(pool, FW_ENDED_UNRUN);
    }
    return is_taken;
}

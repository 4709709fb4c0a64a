#include "services/rescue.h"

#include "services/search.h"

static fw_future *awaited_by(fw_stall *stall) {
    return FW_CONTAINER_OF(stall, fw_future_stall, stall)->awaited;
}

static void begin_survey(fw_search *search, fw_stall *stall, fw_review *review) {
    *search = (fw_search){.is_survey = true, .unwanted = &review->unwanted};
    fw_search_add(search, awaited_by(stall), false);
}

static void end_survey(fw_search *search, fw_review *review) {
    review->steps += search->visits;
    if (search->is_incomplete) fw_stalls_review_later();
    fw_search_free(search);
}

/* The wait that holds up a future which is running; or NULL. */
static fw_stall *holding_up(fw_future *future) {
    if (fw_future_is_settled(future) || fw_future_stage(future) != FW_STARTED) return NULL;
    return fw_stall_holding_up(future->pool, fw_load(&future->work.runner, FW_RELAXED));
}

static void run_handed(fw_work *work) {
    fw_future *future = FW_CONTAINER_OF(work, fw_future, work);
    fw_future_run_claimed(future);
    fw_future_release(future);
}

/* As a last resort a task also runs an input of any-of, and what the tasks that it waits for are
 * waiting for: they may be on another pool, or at the end of their stacks. */
static bool find_work(fw_stall *stall, fw_review *review) {
    bool has_handed = false;
    fw_search search;
    begin_survey(&search, stall, review);
    for (fw_future *leaf; (leaf = fw_search_next(&search));) {
        if (search.current.is_optional && review->urgency < FW_LAST_RESORT) continue;
        fw_stall *runner =
            fw_future_stage(leaf) == FW_QUEUED ? fw_stall_runner(stall, leaf->pool, review) : NULL;
        if (runner && fw_completion_advance(&leaf->completion, FW_QUEUED, FW_STARTED)) {
            fw_future_retain(leaf);
            fw_stall_hand(runner, leaf->pool,
                          (fw_handed){&leaf->work, run_handed, runner != stall});
            has_handed = true;
            break;
        }
        fw_stall *next = review->urgency == FW_LAST_RESORT ? holding_up(leaf) : NULL;
        if (!next || next->type != &fw_future_stall_type || next->seen == stall) continue;
        next->seen = stall;
        fw_search_add(&search, awaited_by(next), false);
    }
    end_survey(&search, review);
    return has_handed;
}

static fw_prospect prospect_of_leaf(const fw_stall *stall, fw_future *leaf) {
    if (fw_future_stage(leaf) == FW_QUEUED) return fw_prospect_of_queued(stall, leaf->pool);
    const fw_stall *next = holding_up(leaf);
    return next && next->is_hopeless ? FW_WAITS_FOR_HOPELESS : FW_MAY_END;
}

/* One hopeless leaf is enough, unless it is optional: then every optional one must be. */
static fw_prospect prospect(fw_stall *stall, fw_review *review) {
    fw_prospect worst[2] = {FW_MAY_END, FW_MAY_END};
    bool has_option = false;
    fw_search search;
    begin_survey(&search, stall, review);
    for (fw_future *leaf; (leaf = fw_search_next(&search));) {
        fw_prospect here = prospect_of_leaf(stall, leaf);
        bool is_optional = search.current.is_optional;
        if (here > worst[is_optional]) worst[is_optional] = here;
        has_option |= is_optional && here == FW_MAY_END;
    }
    if (!has_option && !search.is_incomplete && worst[true] > worst[false])
        worst[false] = worst[true];
    end_survey(&search, review);
    return worst[false];
}

const fw_stall_type fw_future_stall_type = {find_work, prospect};

/* services/completion.c on its own: a runner, a canceller and a listener race for one future. */
#include "services/completion.h"
#include "scenarios/scenario.h"

#include <stdlib.h>

static fw_completion completion;
static parcel input, outcome;
static int *holders_memory; /* such as the queue that the future is in */
static int claims, notifications;

static void hear(fw_listener *listener) {
    (void)listener;
    notifications++;
    CHECK(outcome.sent == 1);
}

static void settle(void) {
    claims++;
    parcel_send(&outcome);
    for (fw_listener *each = fw_completion_settle(&completion, FW_OK); each; each = each->next)
        each->notify(each);
}

static bool start(void) {
    if (!fw_completion_advance(&completion, FW_QUEUED, FW_STARTED)) return false;
    parcel_receive(&input);
    settle();
    return true;
}

static void *run(void *unused) {
    ++*holders_memory;
    parcel_send(&input);
    if (!fw_completion_advance(&completion, FW_HELD, FW_QUEUED) || !start())
        fw_completion_await_unpin(&completion);
    free(holders_memory);
    return unused;
}

static void *cancel(void *unused) {
    fw_stage found = fw_completion_cancel(&completion, true);
    if (found != FW_HELD && found != FW_QUEUED) return unused;
    if (found == FW_QUEUED) ++*holders_memory;
    fw_completion_unpin(&completion);
    settle();
    return unused;
}

SCENARIO(completion_settles_once, 20000) {
    static fw_listener listener;
    listener.notify = hear;
    holders_memory = calloc(1, sizeof *holders_memory);
    fw_thread others[] = {spawn(run, NULL), spawn(cancel, NULL)};
    if (model_choose(2)) start(); /* as a waiting worker does */
    bool is_listening = fw_completion_listen(&completion, &listener);
    if (!is_listening) CHECK(outcome.sent == 1);
    if (is_listening && model_choose(2))
        is_listening = !fw_completion_unlisten(&completion, &listener);
    if (fw_completion_state(&completion) & FW_IS_SETTLED) CHECK(outcome.sent == 1);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
    CHECK(claims == 1 && notifications == is_listening);
}
EXHAUST(completion_settles_once, 3);

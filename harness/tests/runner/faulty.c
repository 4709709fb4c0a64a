/* A workload whose third run goes wrong in the chosen way. */
#include <forkwise/workload.h>

enum { NONE, ANSWER, SILENCE, CHECK, SETUP, MEMORY, STYLE };

static int runs;

static bool goes_wrong(const fw_trial *trial, int fault) {
    return trial->parameters[0] == fault && runs == 3;
}

static const char *setup(fw_trial *trial) {
    if (trial->parameters[0] == MEMORY) fw_trial_alloc(trial, SIZE_MAX / 2, 4);
    trial->expected = 7;
    return trial->parameters[0] == SETUP ? "no input today" : NULL;
}

static fw_status run(fw_trial *trial) {
    if (trial->parameters[0] == STYLE) return fw_pool_wait_idle(trial->pool, FW_FOREVER);
    runs++;
    if (!goes_wrong(trial, SILENCE)) trial->answer = goes_wrong(trial, ANSWER) ? 8 : 7;
    return FW_OK;
}

static const char *check(fw_trial *trial) {
    return goes_wrong(trial, CHECK) ? "bent" : NULL;
}

FW_WORKLOAD(.name = "faulty", .setup = setup, .run = run, .check = check,
            .parameters = {
                {.name = "fault", .choices = "none, answer, silence, check, setup, memory, style"}})

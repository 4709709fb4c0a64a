#include "totals.h"

#include <string.h>

const char *setup_totals(fw_trial *trial, size_t count, void (*serial)(fw_trial *)) {
    totals *state = trial->state = fw_trial_alloc(trial, 1, sizeof *state);
    state->values = fw_trial_alloc(trial, count, sizeof *state->values);
    state->count = count;
    trial->expected = count;
    serial(trial);
    uint32_t *gains = fw_trial_alloc(trial, count, sizeof *gains);
    state->gains = memcpy(gains, state->values, count * sizeof *gains);
    return NULL;
}

void check_totals(fw_trial *trial) {
    const totals *state = trial->state;
    trial->answer = 0;
    for (size_t i = 0; i < state->count; i++)
        trial->answer += state->values[i] == state->runs * state->gains[i];
}

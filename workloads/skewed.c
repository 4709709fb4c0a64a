#include "support/totals.h"

enum shape { TAIL, HEAD, BAND, GIANT, EVEN, SUDDEN };

/* A cheap index takes this many times fewer steps than a costly one. */
enum { CHEAPER = 100 };
/* The loops of empty indices before a sudden one. */
enum { QUICK_LOOPS = 16 };

static size_t costly_begin, costly_end;
static uint64_t costly_steps, cheap_steps;
static bool is_quick;

/* Not inlined, so that every runtime runs the same instructions here. Each step needs the last. */
__attribute__((noinline)) static void iterate(void *context, size_t begin, size_t end) {
    uint32_t *results = ((totals *)context)->values;
    for (size_t i = begin; i < end; i++) {
        uint64_t steps = i >= costly_begin && i < costly_end ? costly_steps : cheap_steps;
        uint32_t state = (uint32_t)i;
        for (steps = is_quick ? 0 : steps; steps > 0; steps--) state = state * state + 12345;
        results[i] += state | 1;
    }
}

static int quick_loops(const fw_trial *trial) {
    return trial->parameters[0] == SUDDEN ? QUICK_LOOPS : 0;
}

/* Written only when it changes, so that it costs the other threads no cache miss. */
static void set_quick(bool quick) {
    if (is_quick != quick) is_quick = quick;
}

static fw_status run(fw_trial *trial) {
    totals *state = next_run(trial);
    fw_status status = FW_OK;
    for (int left = quick_loops(trial); left >= 0 && status == FW_OK; left--) {
        set_quick(left > 0);
        status =
            fw_for(trial->pool, 0, (size_t)trial->size, (size_t)trial->threshold, iterate, state);
    }
    return status;
}

static void serial(fw_trial *trial) {
    totals *state = next_run(trial);
    for (int left = quick_loops(trial); left >= 0; left--) {
        set_quick(left > 0);
        iterate(state, 0, (size_t)trial->size);
    }
}

static const char *setup(fw_trial *trial) {
    const enum shape shape = (enum shape)trial->parameters[0];
    const size_t count = (size_t)trial->size, tenth = (count + 9) / 10;
    costly_steps = (uint64_t)trial->parameters[1];
    cheap_steps = shape == GIANT || shape >= EVEN ? costly_steps : costly_steps / CHEAPER;
    costly_begin = shape == TAIL ? count - tenth : shape == HEAD ? 0 : count / 3;
    costly_end = costly_begin + (shape == GIANT ? 1 : tenth);
    if (shape == GIANT) costly_steps *= (count + 1) / 2;
    return setup_totals(trial, count, serial);
}

FW_WORKLOAD(.name = "skewed", .summary = "a loop whose indices differ in cost",
            .size_unit = "indices", .size = {1000, 1, 1000000000}, LOOP_GRAIN("indices"),
            .parameters = {{.name = "shape",
                            .summary = "which indices are costly",
                            .choices = "tail,head,band,giant,even,sudden"},
                           {.name = "steps",
                            .summary = "the multiplications in a costly index",
                            .integers = {2000, 0, 1000000000}}},
            .setup = setup, .run = run, .serial = serial, .report = check_totals)

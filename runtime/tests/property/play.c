/* Plays rounds on each scheduler until FORKWISE_TASKS tasks have run on it, from FORKWISE_SEED up.
 * A failure names its round's seed, which as FORKWISE_SEED is the first to be played. */
#include "property.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROGRESS_STEP = 100000000 };

static uint64_t setting(const char *name, double default_value) {
    const char *text = getenv(name);
    char *rest = NULL;
    double value = text ? strtod(text, &rest) : default_value;
    if ((text && *rest) || !(value >= 1 && value <= 1e15)) {
        fprintf(stderr, "%s must be a number from 1 to 1e15\n", name);
        exit(2);
    }
    return (uint64_t)value;
}

static void play(round_player *play_round, fw_scheduler scheduler, uint64_t share) {
    const char *name = fw_scheduler_name(scheduler);
    const uint64_t wanted = setting("FORKWISE_TASKS", DEFAULT_TASKS / SLOWDOWN) / share + 1;
    uint64_t ran = 0, rounds = 0;
    for (uint64_t seed = setting("FORKWISE_SEED", 1); ran < wanted; seed++, rounds++) {
        char title[64];
        snprintf(title, sizeof title, "seed %" PRIu64, seed);
        begin_case(title);
        uint64_t before = ran;
        ran += play_round(scheduler, seed);
        if (ran / PROGRESS_STEP > before / PROGRESS_STEP)
            fprintf(stderr, "%s, %s: %" PRIu64 " tasks so far\n", name, title, ran);
    }
    printf("%s: %" PRIu64 " tasks in %" PRIu64 " pools, none lost or doubled\n", name, ran, rounds);
}

SCHEDULER_TEST(calls) {
    play(play_round_of_calls, options.scheduler, 1);
}

/* These tasks sleep and wake, so there are fewer of them. */
SCHEDULER_TEST(waits) {
    play(play_round_of_waits, options.scheduler, TASKS_PER_WAITING_TASK);
}

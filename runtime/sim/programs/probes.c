/* Measures what a machine charges, in the terms of machine/costs.hpp. On real cores that gives the
 * costs to simulate them with; on the simulated machine it must give back the costs that were set.
 */
#include "programs/host.h"
#include "programs/programs.h"

#include "base/stopwatch.h"
#include "base/system.h"

#include <stdlib.h>

enum { SAMPLES = 31, BATCH = 200 };

/* As long as the runtime spins before it sleeps, and then some. */
#define ASLEEP_AFTER 100000

static struct {
    _Alignas(FW_CACHE_LINE) FW_ATOMIC(uint32_t) value;
} ball, own, turn;

static struct {
    _Alignas(FW_CACHE_LINE) double samples[SAMPLES];
    int64_t woken_at;
} partner;

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *samples) {
    qsort(samples, SAMPLES, sizeof *samples, by_value);
    return samples[SAMPLES / 2];
}

/* The median time of an expression, which is timed in batches of `batch`. */
#define TIME_OF(batch, expression)                                         \
    __extension__({                                                        \
        double samples[SAMPLES];                                           \
        for (int sample = 0; sample < SAMPLES; sample++) {                 \
            int64_t began = fw_now();                                      \
            for (int step = 0; step < (batch); step++) (void)(expression); \
            samples[sample] = (double)(fw_now() - began) / (batch);        \
        }                                                                  \
        median(samples);                                                   \
    })

static void await_value(FW_ATOMIC(uint32_t) * word, uint32_t value) {
    while (fw_load(word, FW_ACQUIRE) != value) continue;
}

/* --- The second thread, which plays its part in each probe in turn --- */

enum { STARTED = 1, BARRIERS_OVER, FIRST_WAKE };

static void return_every_ball(void) {
    for (uint32_t count = 1; count < 2 * SAMPLES * BATCH; count += 2) {
        await_value(&ball.value, count);
        fw_store(&ball.value, count + 1, FW_RELEASE);
    }
}

/* Each barrier makes one gap between two readings of the clock, and those are the longest. */
static void time_interrupts(void) {
    for (int64_t before = fw_now(); fw_load(&turn.value, FW_ACQUIRE) != BARRIERS_OVER;) {
        int64_t now = fw_now();
        int shortest = 0;
        if ((double)(now - before) > partner.samples[0]) {
            partner.samples[0] = (double)(now - before);
            for (int i = 1; i < SAMPLES; i++)
                if (partner.samples[i] < partner.samples[shortest]) shortest = i;
            double least = partner.samples[shortest];
            partner.samples[shortest] = partner.samples[0];
            partner.samples[0] = least;
        }
        before = now;
    }
}

static void *play_along(void *unused) {
    fw_store(&turn.value, STARTED, FW_RELEASE);
    return_every_ball();
    time_interrupts();
    for (uint32_t wake = FIRST_WAKE; wake < FIRST_WAKE + SAMPLES; wake++) {
        while (fw_load(&turn.value, FW_ACQUIRE) != wake)
            fw_futex_wait(&turn.value, wake - 1, FW_FOREVER);
        partner.woken_at = fw_now();
        fw_store(&ball.value, wake, FW_RELEASE);
    }
    return unused;
}

/* --- The probes --- */

static void serve_a_ball(void) {
    uint32_t count = fw_load(&ball.value, FW_RELAXED);
    fw_store(&ball.value, count + 1, FW_RELEASE);
    await_value(&ball.value, count + 2);
}

static double time_barriers(void) {
    double samples[SAMPLES];
    for (int sample = 0; sample < SAMPLES; sample++) {
        host_work(10000);
        int64_t began = fw_now();
        fw_heavy_barrier();
        samples[sample] = (double)(fw_now() - began);
    }
    return median(samples);
}

static void probe_wakes(void (*report)(const char *, double), double clock) {
    double calls[SAMPLES], delays[SAMPLES];
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        host_work(ASLEEP_AFTER);
        fw_store(&turn.value, FIRST_WAKE + sample, FW_SEQ_CST);
        int64_t began = fw_now();
        fw_futex_wake(&turn.value);
        calls[sample] = (double)(fw_now() - began) - clock;
        await_value(&ball.value, FIRST_WAKE + sample);
        delays[sample] = (double)(partner.woken_at - began) - clock;
    }
    report("wake_call", median(calls));
    report("wake_delay", median(delays));
}

void sim_probe(void (*report)(const char *cost, double ns)) {
    if (!fw_heavy_barrier_register()) host_fail("the kernel refuses membarrier");
    double clock = TIME_OF(BATCH, fw_now());
    report("clock", clock);
    report("counter", TIME_OF(BATCH, fw_stopwatch_start()));
    report("update", TIME_OF(BATCH, fw_fetch_add(&own.value, 1, FW_SEQ_CST)));
    report("pause", TIME_OF(1, fw_pause(BATCH)) / BATCH);
    report("yield", TIME_OF(BATCH, fw_yield()));

    host_start_thread(play_along, NULL);
    await_value(&turn.value, STARTED);
    /* Each way, the line moves once for the store and once for the load. */
    report("miss", TIME_OF(BATCH, serve_a_ball()) / 4);

    double barrier = time_barriers() - clock;
    host_work(10000);
    fw_store(&turn.value, BARRIERS_OVER, FW_RELEASE);
    report("barrier", barrier);
    probe_wakes(report, clock);
    report("interrupt", median(partner.samples) - clock);
}

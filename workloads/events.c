#include "support/durations.h"
#include "support/submitting.h"

#include <semaphore.h>
#include <stdatomic.h>

enum { MOST_TIMED_HOPS = 200000 };

/* Belongs to the chain's one task in flight. */
typedef struct chain {
    _Alignas(128) int64_t hops_left;
    uint64_t hops_run;
    int64_t *next_wait; /* NULL unless waits are being measured */
    int64_t submitted_at;
    fw_status status;
} chain;

static chain *chains;
static int64_t chain_count;
static fw_pool *pool;
static int64_t hop_ns;
static bool has_run;
static struct {
    _Alignas(128) atomic_int running;
    sem_t all_ended;
} ending;

static void end_chain(void) {
    if (--ending.running == 0) sem_post(&ending.all_ended);
}

static void hop(void *argument) {
    chain *self = argument;
    if (self->next_wait) *self->next_wait++ = fw_now() - self->submitted_at;
    work_for(hop_ns);
    self->hops_run++;
    if (--self->hops_left > 0) {
        if (self->next_wait) self->submitted_at = fw_now();
        fw_status status = fw_execute(pool, hop, self);
        if (status == FW_OK) return;
        self->status = status;
    }
    end_chain();
}

static void start_chain(chain *self) {
    uint64_t refusals = 0;
    if (self->next_wait) self->submitted_at = fw_now();
    fw_status status = submit_until_accepted(pool, hop, self, &refusals);
    if (status == FW_OK) return;
    self->status = status;
    end_chain();
}

static fw_status run_chains(int64_t hops, int64_t *waits, uint64_t *hops_run) {
    int count = (int)(hops < chain_count ? hops : chain_count);
    ending.running = count;
    for (int i = 0; i < count; i++) {
        int64_t length = (hops - i + chain_count - 1) / chain_count;
        chains[i] = (chain){.hops_left = length, .next_wait = waits};
        if (waits) waits += length;
        start_chain(&chains[i]);
    }
    while (sem_wait(&ending.all_ended) != 0) continue;
    for (int i = 0; i < count; i++) {
        if (chains[i].status != FW_OK) return chains[i].status;
        *hops_run += chains[i].hops_run;
    }
    return FW_OK;
}

static const char *setup(fw_trial *trial) {
    hop_ns = trial->threshold;
    chain_count = trial->parameters[0];
    chains = fw_trial_alloc(trial, (size_t)chain_count, sizeof *chains);
    has_run = false;
    sem_init(&ending.all_ended, 0, 0);
    return expect_size_tasks(trial);
}

static fw_status run(fw_trial *trial) {
    pool = trial->pool;
    has_run = true;
    return run_chains(trial->size, NULL, &trial->answer);
}

/* A run of its own, because two readings of the clock cost more than a hop. */
static void report(fw_trial *trial) {
    if (!has_run) return; /* it was the serial version */
    int64_t hops = trial->size < MOST_TIMED_HOPS ? trial->size : MOST_TIMED_HOPS;
    int64_t *waits = fw_trial_alloc(trial, (size_t)hops, sizeof *waits);
    trial->expected = (uint64_t)hops;
    trial->answer = 0;
    if (run_chains(hops, waits, &trial->answer) == FW_OK) report_waits(trial, waits, (size_t)hops);
}

FW_WORKLOAD(.name = "events", .summary = "chains of tasks, each of which submits its successor",
            .style = FW_SUBMITTING, .size_unit = "hops", .size = {64000, 1, 0}, TASK_DURATION(100),
            .parameters = {{.name = "chains",
                            .summary = "how many tasks are in flight",
                            .integers = {64, 1, 16384}}},
            .setup = setup, .run = run, .serial = work_in_a_loop, .report = report)

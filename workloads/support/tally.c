#include "tally.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 16384 };

/* Written by one thread. Never reset, so a task that is just returning cannot disturb the next run.
 */
typedef struct slot {
    _Alignas(128) _Atomic uint64_t tasks;
    _Atomic uint64_t hashes;
} slot;

static slot slots[MOST_THREADS];
static _Thread_local slot *own_slot;

static struct {
    _Alignas(128) atomic_int slots_taken;
    atomic_int sources, open_sources;
    _Atomic uint64_t tasks_due;
    uint64_t tasks_of_run, hashes_before;
    sem_t all_ran;
} tally;

__attribute__((constructor)) static void create_tally(void) {
    sem_init(&tally.all_ran, 0, 0);
}

static uint64_t hash_of(uint64_t number) {
    return fw_random(&number);
}

static bool all_ran(void) {
    uint64_t total = 0;
    for (int i = 0; i < tally.slots_taken; i++) total += slots[i].tasks;
    return total >= tally.tasks_due;
}

static uint64_t all_hashes(void) {
    uint64_t total = 0;
    for (int i = 0; i < tally.slots_taken; i++) total += slots[i].hashes;
    return total;
}

void tally_open(int64_t tasks, int sources) {
    tally.tasks_of_run = (uint64_t)tasks;
    tally.tasks_due += (uint64_t)tasks;
    tally.sources = tally.open_sources = sources < tasks ? sources : (int)tasks;
}

static void add(_Atomic uint64_t *own, uint64_t amount) {
    atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + amount,
                          memory_order_release); /* pairs with the loads in all_ran */
}

void tally_task(uint64_t number) {
    if (!own_slot) {
        int index = tally.slots_taken++;
        if (index >= MOST_THREADS) abort(); /* twice what a pool, spares included, can have */
        own_slot = &slots[index];
    }
    if (number < (uint64_t)tally.sources) tally.open_sources--;
    add(&own_slot->hashes, hash_of(number));
    add(&own_slot->tasks, 1);
    if (tally.open_sources > 0) return;
    own_slot->tasks += 0; /* a full barrier: of two last tasks, one sees the other's count */
    if (all_ran()) sem_post(&tally.all_ran);
}

/* A task that just misses the closing of the last source posts nothing; the timeout covers that. */
void tally_wait(void) {
    while (!all_ran()) {
        int64_t due = fw_now() + FW_MILLISECOND;
        sem_clockwait(&tally.all_ran, CLOCK_MONOTONIC,
                      &(struct timespec){due / FW_SECOND, due % FW_SECOND});
    }
}

const char *tally_check(fw_trial *trial) {
    (void)trial;
    uint64_t wanted = tally.hashes_before;
    for (uint64_t number = 0; number < tally.tasks_of_run; number++) wanted += hash_of(number);
    tally.hashes_before = wanted;
    tally.tasks_of_run = 0;
    return all_hashes() == wanted ? NULL : "a task was lost or ran twice";
}

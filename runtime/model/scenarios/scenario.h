/* How a scenario is written: ordinary C on the runtime's own headers. A data race, a use after
 * free, a leak, a deadlock or a livelock fails it, as a false CHECK does. Static variables start at
 * zero in every execution. */
#ifndef MODEL_SCENARIOS_SCENARIO_H
#define MODEL_SCENARIOS_SCENARIO_H

#include "base/system.h"
#include "base/thread.h"
#include "checker/interface.h"

#define REGISTER_(name, run, executions, preemptions) \
    static const model_scenario name##_entry          \
        __attribute__((used, section("model_scenarios"))) = {#name, run, executions, preemptions}

/* Heads a function that is run this many times, with random schedules, loads and choices. */
#define SCENARIO(name, executions)        \
    static void name(void);               \
    REGISTER_(name, name, executions, 0); \
    static void name(void)

/* Also runs a scenario in every way that needs at most this many preemptions. */
#define EXHAUST(name, preemptions) REGISTER_(name##_bounded, name, 0, preemptions)

#define CHECK(claim) ((claim) ? (void)0 : model_fail(#claim, __func__, __FILE__, __LINE__))
#define CHECK_OK(call) CHECK((call) == FW_OK)

static inline fw_thread spawn(void *(*routine)(void *), void *arg) {
    fw_thread thread;
    CHECK_OK(fw_thread_start(&thread, 0, routine, arg));
    return thread;
}

static inline fw_duration any_timeout(void) {
    return model_choose(2) ? FW_MILLISECOND : FW_FOREVER;
}

/* A count to block on. It orders no memory, so it cannot hide an ordering that the runtime lacks,
 * and a pool does not hear of the blocking. */
typedef struct gate {
    FW_ATOMIC(uint32_t) count;
} gate;

static inline void gate_add(gate *self) {
    fw_fetch_add(&self->count, 1, FW_RELAXED);
    fw_futex_wake(&self->count);
}

/* All that wait at one time must want the same count. */
static inline void gate_await(gate *self, uint32_t wanted) {
    for (uint32_t count; (count = fw_load(&self->count, FW_RELAXED)) < wanted;)
        fw_futex_wait(&self->count, count, FW_FOREVER);
    fw_futex_wake(&self->count); /* the next waiter */
}

/* Blocks until `parties` threads are here at once. */
static inline void gate_meet(gate *self, uint32_t parties) {
    gate_add(self);
    gate_await(self, parties);
}

/* A piece of work that must see what its sender wrote, and run exactly once. */
typedef struct parcel {
    int sent, received;
} parcel;

static inline parcel *parcel_send(parcel *self) {
    self->sent++;
    return self;
}

static inline void parcel_receive(void *arg) {
    parcel *self = arg;
    CHECK(self->sent == 1 && ++self->received == 1);
}

static inline void check_delivered(const parcel *parcels, int count) {
    for (int i = 0; i < count; i++) CHECK(parcels[i].received == parcels[i].sent);
}

#endif

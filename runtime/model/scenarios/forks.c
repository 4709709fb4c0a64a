/* The steal protocol: forkwise/detail/fork.h and the task macros against each scheduler. */
#include "pool/seat.h"
#include "pool/sleep.h"
#include "pool/theft.h"
#include "pool/threads.h"
#include "scenarios/pools.h"

enum { MOST_FORKS = 8 }; /* more than a stack has records */

static fw_pool *pool;
static parcel parcels[2 * MOST_FORKS];

FW_TASK(int, leaf, (int, index)) {
    parcel_receive(&parcels[index]);
    return index;
}

/* Forks `count` leaves from `first` on, and joins them in any order, or all at once. */
FW_VOID_TASK(fan, (int, first), (int, count)) {
    FW_HANDLE(leaf) handles[MOST_FORKS];
    int pending[MOST_FORKS];
    for (int i = 0; i < count; i++) {
        parcel_send(&parcels[first + i]);
        FW_FORK(handles[i], leaf, first + i);
        pending[i] = i;
    }
    for (int left = count; left > 0 && model_choose(8) != 0; left--) {
        int *chosen = &pending[model_choose((unsigned)left)];
        CHECK(FW_JOIN(handles[*chosen], leaf) == first + *chosen);
        CHECK(parcels[first + *chosen].received == 1);
        *chosen = pending[left - 1];
    }
    FW_JOIN_ALL();
    check_delivered(parcels + first, count);
}

/* --- One stack, under thieves that never sleep --- */

/* A scheduler on which any fork can be stolen from a blocked owner. */
static fw_scheduler any_recording_scheduler(void) {
    fw_scheduler scheduler = any_scheduler();
    return scheduler == FW_ADAPTIVE ? FW_STEAL : scheduler;
}

static fw_worker_queues *first_worker_of(int threads) {
    pool = pool_with((fw_pool_options){.scheduler = any_recording_scheduler(),
                                       .threads = threads,
                                       .max_spares = FW_NONE,
                                       .borrow_seats = FW_ON});
    return &pool->seats[0]->queues;
}

/* Its batch is one more thing to steal from, for itself and for the other thief. */
static fw_seat *robbers[2];

static void *rob(void *index) {
    fw_seat *seat = robbers[(size_t)index];
    fw_thief thief = {.stack = &seat->queues.forks,
                      .top = seat->queues.forks.bottom,
                      .is_hungry = model_choose(2)};
    for (int round = 0; round < 6; round++) {
        fw_seat *victim = model_choose(4) ? pool->seats[0] : robbers[model_choose(2)];
        fw_theft theft;
        if (seat->forks.steal(&victim->queues, &thief, &theft))
            fw_theft_run(seat, &theft, thief.top);
        else
            fw_yield();
    }
    return NULL;
}

FW_VOID_TASK(fan_under_thieves) {
    for (int i = 0; i < 2; i++) robbers[i] = fw_seat_create(pool, i + 1);
    fw_thread thieves[] = {spawn(rob, (void *)0), spawn(rob, (void *)1)};
    for (int first = 0; first < 15; first += 5) FW_CALL(fan, first, 1 + (int)model_choose(5));
    for (int i = 0; i < 2; i++) fw_thread_join(thieves[i]);
    for (int i = 0; i < 2; i++) fw_seat_destroy(robbers[i]);
}

SCENARIO(forks_stolen_or_joined, 20000) {
    first_worker_of(1);
    CHECK_OK(FW_RUN(pool, NULL, fan_under_thieves));
    fw_pool_destroy(pool);
}

/* A waiting join asks too, and then goes back to its own work. */
static void *ask_and_leave(void *worker) {
    pool->scheduler->forks.peek(worker, true);
    if (pool->host.barrier && model_choose(2)) fw_barrier_run(&pool->barrier);
    if (model_choose(2)) pool->scheduler->forks.peek(worker, true);
    return NULL;
}

static void *lie_down(void *seat) {
    if (model_choose(2)) fw_search_announce(seat, false);
    while (model_choose(2)) fw_yield();
    fw_lie_down(seat);
    return NULL;
}

static gate stolen;

FW_VOID_TASK(announce_theft) {
    gate_add(&stolen);
}

/* The sleeper must be woken, by the fork or by its own last look. A stack starts out sharing; an
 * earlier fork opens its guard. */
FW_VOID_TASK(fork_past_a_sleeper, (fw_worker_queues *, worker)) {
    fw_permits_lock(pool);
    fw_seat *other = fw_seat_to_lend(pool);
    fw_seat_lend(other, false);
    fw_permits_unlock(pool, 0);
    FW_CALL(fan, 0, (int)model_choose(2));
    fw_thread others[] = {spawn(ask_and_leave, worker), spawn(lie_down, other)};
    while (model_choose(2)) fw_yield();
    FW_HANDLE(announce_theft) handle;
    FW_FORK(handle, announce_theft);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
    gate_await(&stolen, 1);
    FW_JOIN(handle, announce_theft);
}

SCENARIO(forks_seen_or_announced, 10000) {
    fw_worker_queues *worker = first_worker_of(2);
    CHECK_OK(FW_RUN(pool, NULL, fork_past_a_sleeper, worker));
    fw_pool_destroy(pool);
}

/* --- Whole pools --- */

FW_VOID_TASK(two_fans) {
    FW_HANDLE(fan) other;
    FW_FORK(other, fan, 0, 1 + (int)model_choose(MOST_FORKS));
    FW_CALL(fan, MOST_FORKS, (int)model_choose(3));
    FW_JOIN(other, fan);
}

SCENARIO(forks_on_any_scheduler, 4000) {
    pool = pool_with((fw_pool_options){.threads = 1 + (int)model_choose(3)});
    CHECK_OK(FW_RUN(pool, NULL, two_fans));
    check_delivered(parcels, 2 * MOST_FORKS);
    fw_pool_destroy(pool);
}

static gate meeting;

FW_VOID_TASK(meet, (uint32_t, parties)) {
    gate_meet(&meeting, parties);
}

FW_VOID_TASK(fork_and_block, (uint32_t, parties)) {
    FW_CALL(fan, 0, (int)model_choose(2));
    FW_HANDLE(meet) others[2];
    for (uint32_t i = 1; i < parties; i++) FW_FORK(others[i - 1], meet, parties);
    FW_CALL(meet, parties);
    FW_JOIN_ALL();
}

SCENARIO(forks_leave_a_blocked_owner, 4000) {
    int threads = 2 + (int)model_choose(2);
    pool = pool_with((fw_pool_options){.scheduler = model_choose(4) ? FW_STEAL : FW_CENTRAL,
                                       .threads = threads});
    CHECK_OK(FW_RUN(pool, NULL, fork_and_block, (uint32_t)threads));
    fw_pool_destroy(pool);
}

static gate has_begun;

FW_VOID_TASK(begin_and_fork) {
    gate_add(&has_begun);
    fw_stop stop = {0}; /* gives the nested run a lineage of its own */
    while (model_choose(4) != 0) fw_yield();
    CHECK_OK(FW_RUN_STOPPABLE(pool, model_choose(2) ? &stop : NULL, NULL, fork_and_block, 2));
}

/* The root's fork is stolen, and only the root's join is left to run what that forks. */
FW_VOID_TASK(join_a_thief) {
    FW_HANDLE(begin_and_fork) stolen;
    FW_FORK(stolen, begin_and_fork);
    gate_await(&has_begun, 1);
    FW_JOIN(stolen, begin_and_fork);
}

SCENARIO(forks_wake_a_waiting_join, 4000) {
    pool = pool_with(
        (fw_pool_options){.scheduler = model_choose(4) ? FW_STEAL : FW_CENTRAL, .threads = 2});
    CHECK_OK(FW_RUN(pool, NULL, join_a_thief));
    fw_pool_destroy(pool);
}

/* --- The adaptive scheduler's plain copy --- */

FW_TASK(int, count_leaves, (int, depth)) {
    if (depth == 0) return 1;
    FW_HANDLE(count_leaves) left, right;
    FW_FORK(left, count_leaves, depth - 1);
    FW_FORK(right, count_leaves, depth - 1);
    return FW_JOIN(right, count_leaves) + FW_JOIN(left, count_leaves);
}

SCENARIO(forks_turn_plain_and_back, 2000) {
    pool = pool_with((fw_pool_options){.scheduler = FW_ADAPTIVE, .threads = 2});
    int leaves;
    CHECK_OK(FW_RUN(pool, &leaves, count_leaves, 4));
    CHECK(leaves == 16);
    fw_pool_destroy(pool);
}

static gate may_steal;

FW_VOID_TASK(occupy_the_thief) {
    gate_add(&has_begun);
    gate_await(&may_steal, 1);
}

/* The last one outlasts the other worker's search, which a livelock never ends. */
FW_VOID_TASK(small_until, (bool, is_last)) {
    if (!is_last) return;
    gate_add(&may_steal);
    if (fw_worker_index() == 0) model_await_others_asleep();
}

FW_VOID_TASK(block_in_the_plain_copy) {
    FW_HANDLE(occupy_the_thief) first;
    FW_FORK(first, occupy_the_thief);
    gate_await(&has_begun, 1);
    FW_HANDLE(small_until) handle;
    for (int spare = 0; spare < 4; spare++) FW_FORK(handle, small_until, false);
    FW_JOIN(handle, small_until);
    FW_FORK(handle, small_until, true);
    FW_JOIN_ALL();
}

SCENARIO(forks_let_idlers_sleep, 500) {
    pool = pool_with((fw_pool_options){
        .scheduler = FW_ADAPTIVE, .threads = 2, .borrow_seats = FW_ON, .membarrier = either_way()});
    CHECK_OK(FW_RUN(pool, NULL, block_in_the_plain_copy));
    fw_pool_destroy(pool);
}

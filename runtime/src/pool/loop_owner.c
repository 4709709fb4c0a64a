/* The owner's side of a parallel loop: it chooses who should help, deals, works and waits. */
#include "base/minmax.h"
#include "base/spin.h"
#include "pool/join_wait.h"
#include "pool/loans.h"
#include "pool/sleep.h"
#include "pool/stint.h"
#include "pool/theft.h"
#include "pool/victims.h"
#include "pool/watchdog.h"

#include <forkwise/task.h>

/* What sharing adds to a loop: a few cache misses, which vary tenfold between machines. So a seat
 * measures it, within these bounds, and gives nobody a share with less work than that. */
#define LEAST_TOLL 400
#define MOST_TOLL (2 * FW_MICROSECOND)
/* A toll that keeps loops from being shared is not measured again, so it fades by this fraction. */
enum { TOLL_FADES = 256 };

/* A steal from a share takes a few cache misses, and moves the data too. */
#define WORTH_A_STEAL FW_MICROSECOND
/* A wake costs the waker 2 to 10 us, and the sleeper a whole spin. */
#define WORTH_A_WAKE (100 * FW_MICROSECOND)

/* A loop that is quicker than this would notice the stopwatch, so only one in a few is timed. */
#define WORTH_TIMING (FW_MICROSECOND / 2)
enum { UNTIMED_LOOPS = 32 };

/* No loop counts as late before this. */
#define LEAST_PATIENCE (30 * FW_MICROSECOND)

/* A loop of which nothing is known starts hidden, in this many pieces. With only a few indices for
 * each thread it is taken for long instead, since its first index could be much of it. */
enum { PIECES_OF_UNKNOWN = 512, FEW_INDICES = 32 };

/* A loop that is likely to get no help is cut as one this many times shorter would be. */
enum { LONE_PIECE = 4 };

/* Dealing to workers that are busy elsewhere is wasted, so after that it is tried only now and
 * then.
 */
enum { DEAL_AGAIN_EVERY = 16 };

/* Of polling for the helpers, before a join takes over. */
#define BRIEF_WAIT (4 * FW_MICROSECOND)

typedef struct loop_plan {
    fw_loop_state state;
    unsigned threads; /* that it expects */
    fw_duration work;
    uint64_t started; /* a stopwatch, or 0 */
} loop_plan;

/* --- Planning --- */

/* Loops that follow each other closely keep the workers awake, so their work adds up. */
static bool is_worth_waking(fw_seat *seat, const loop_plan *plan) {
    bool follows = plan->started - seat->loop_ended.started < (uint64_t)seat->pool->spin_limit;
    seat->unshared_work = plan->work + (follows ? seat->unshared_work : 0);
    if (seat->unshared_work < WORTH_A_WAKE) return false;
    seat->unshared_work = 0;
    return true;
}

static loop_plan plan_for(fw_seat *seat, const fw_loop_job *job, unsigned threads) {
    size_t count = job->end - job->begin;
    loop_plan self = {FW_LOOP_HIDDEN, 1, job->work, 0};
    if (self.work == FW_UNKNOWN_WORK && count <= (size_t)FEW_INDICES * threads)
        self.work = WORTH_A_WAKE * (fw_duration)count;
    if (self.work >= WORTH_TIMING || self.work < 0 || fw_random_below(seat, UNTIMED_LOOPS) == 0)
        self.started = fw_stopwatch_start().started;
    if (self.work < 2 * LEAST_TOLL) return self;
    fw_duration toll = seat->loop_toll > LEAST_TOLL ? seat->loop_toll : LEAST_TOLL;
    if (self.work < 2 * toll) {
        seat->loop_toll -= toll / TOLL_FADES;
        return self;
    }

    unsigned wanted =
        (unsigned)fw_min(fw_min(threads, count), (uint64_t)self.work / (uint64_t)toll);
    unsigned asleep = fw_wakeable(seat->pool);
    if (asleep > 0 && fw_is_lent_unseen(seat)) asleep--;
    unsigned awake = asleep < threads ? threads - asleep : 1;
    bool wakes = awake < wanted && is_worth_waking(seat, &self);
    self.threads = wakes || awake > wanted ? wanted : awake;
    self.state = wakes ? FW_LOOP_URGENT : self.threads > 1 ? FW_LOOP_OFFERED : FW_LOOP_HIDDEN;
    return self;
}

/* --- Posting --- */

static void describe(fw_workshare *loop, const fw_loop_job *job, const loop_plan *plan) {
    loop->body = job->body;
    loop->begin = job->begin;
    loop->count = job->end - job->begin;
    for (loop->shift = 0; (loop->count - 1) >> loop->shift >= FW_MOST_UNITS;) loop->shift++;
    loop->units = (uint32_t)((loop->count - 1) >> loop->shift) + 1;
    fw_duration time = plan->threads > 1 ? plan->work / plan->threads : plan->work;
    bool expects_help = plan->threads > 1 && loop->unhelped < 2;
    loop->grain = time < 0 ? (loop->units - 1) / PIECES_OF_UNKNOWN + 1
                           : fw_grain_for(loop->units, plan->threads,
                                          expects_help ? time : time / LONE_PIECE);
    loop->patience = 2 * time > LEAST_PATIENCE ? 2 * time : LEAST_PATIENCE;
    loop->run.scope = fw_this_scope;
    loop->run.float_mode = fw_float_mode_get();
    fw_store(&loop->parent, fw_load(&loop->owner->queues.forks.lineage, FW_RELAXED), FW_RELEASE);
    fw_store(&loop->started, plan->started, FW_RELAXED);
    fw_store(&loop->round, fw_load(&loop->round, FW_RELAXED) + 1, FW_RELAXED);
    if (loop->is_for_hidden && fw_load(&loop->is_visible, FW_RELAXED))
        fw_store(&loop->is_visible, false, FW_RELAXED);
}

/* The first share's span is dealt without the owner's first piece. A parent comes before its
 * children, so it is ready when they finish. The span's release pairs with a claim, and the round's
 * with a thread that would put a span there. */
static fw_span deal(fw_workshare *loop, const loop_plan *plan, uint32_t first_piece) {
    unsigned dealt = loop->unhelped % DEAL_AGAIN_EVERY > 1 ? 1 : plan->threads;
    if (fw_load(&loop->dealt, FW_RELAXED) != dealt) fw_store(&loop->dealt, dealt, FW_RELAXED);
    uint32_t few = 0;
    uint64_t due = 0;
    if (plan->threads > 1) {
        few = (uint32_t)((uint64_t)loop->units * WORTH_A_STEAL / (uint64_t)plan->work);
        due = plan->started + (uint64_t)(plan->work / plan->threads + BRIEF_WAIT);
    }
    uint64_t round = fw_load(&loop->round, FW_RELAXED);
    fw_span piece = {};
    for (unsigned index = 0; index < dealt; index++) {
        fw_share *share = &loop->shares[index];
        fw_span span =
            dealt == 1 ? (fw_span){0, loop->units} : fw_dealt_span(index, loop->units, dealt);
        fw_store(&share->pending, fw_span_length(span) + fw_share_children(index, dealt),
                 FW_RELAXED);
        fw_store(&share->grain, loop->grain, FW_RELAXED);
        fw_store(&share->few, few, FW_RELAXED);
        fw_store(&share->due, due, FW_RELAXED);
        if (index == 0) piece = fw_span_cut(&span, first_piece);
        fw_store(&share->span, fw_span_word(span), FW_RELEASE);
        fw_store(&share->round, round, FW_RELEASE);
    }
    return piece;
}

/* A nested loop that has had no help leaves the pool's line alone: all workers may be posting. */
static void advertise(fw_workshare *loop, const loop_plan *plan) {
    fw_pool *pool = loop->owner->pool;
    fw_store(&loop->state, plan->state, FW_RELEASE); /* whoever urges it must see the shares */
    fw_watchdog_arm(pool);
    if (plan->state == FW_LOOP_HIDDEN) return;
    bool is_urgent = plan->state == FW_LOOP_URGENT;
    if ((is_urgent || loop->unhelped == 0) && fw_load(&pool->latest_loop, FW_RELAXED) != loop)
        fw_store(&pool->latest_loop, loop, FW_RELEASE);
    fw_worker_queues *worker = &loop->owner->queues;
    if (!is_urgent && !fw_load(&loop->parent, FW_RELAXED)) return;
    fw_full_fence(); /* pairs with a sleeper's last look, or that of a join further up */
    if (is_urgent || fw_load(&worker->forks.is_watched, FW_RELAXED)) fw_announce_forks(worker);
}

/* --- After its own share --- */

/* All of a share whose worker has not come, and otherwise the back half of one. */
static bool steal(fw_stint *self, unsigned index) {
    fw_workshare *loop = self->loop;
    fw_share *share = &loop->shares[index];
    fw_span seen = fw_share_span(share);
    uint32_t length = fw_span_length(seen);
    if (length == 0) return false;
    unsigned dealt = fw_load(&loop->dealt, FW_RELAXED);
    bool is_untouched =
        index < dealt && seen.begin == fw_dealt_span(index, loop->units, dealt).begin;
    if (!is_untouched && !fw_is_worth_a_steal(share, seen)) return false;
    fw_span left = {seen.begin, seen.begin + (is_untouched ? 0 : length / 2)};
    if (!fw_share_swap(share, seen, left)) return false;
    self->held = (fw_span){left.end, seen.end};
    return true;
}

static bool is_done(fw_workshare *loop) {
    return fw_shares_are_done(loop->shares, fw_load(&loop->dealt, FW_RELAXED));
}

/* The marks of a seat that is in a stint of the loop, as the thief of its record; or 0. */
static uint32_t marks_of_a_helper(fw_workshare *loop) {
    fw_pool *pool = loop->owner->pool;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_fork_stack *stack = &pool->seats[index]->queues.forks;
        for (fw_lineage *at = fw_load(&stack->lineage, FW_ACQUIRE); at; at = at->below)
            if (fw_load(&at->stolen, FW_RELAXED) == &loop->record)
                return fw_marks_of(
                    &(fw_thief){.stack = stack, .top = fw_load(&at->base, FW_RELAXED)});
    }
    return 0;
}

/* Joins one helper, and so runs its descendants and counts as blocked as any join does. Whoever
 * ends a stint or puts work back ends that wait. */
FW_VOID_TASK(await_helper, (fw_workshare *, loop), (uint32_t, marks)) {
    fw_store(&loop->record.marks, marks, FW_SEQ_CST);
    fw_full_fence();
    if (!is_done(loop) && !fw_workshare_has_work(loop) && marks_of_a_helper(loop) == marks)
        fw_await_loop(loop->owner, &loop->record);
    fw_store(&loop->record.marks, 0, FW_RELAXED);
}

/* True if it has stolen from one of the shares within a brief wait. */
static bool poll(fw_stint *self, unsigned *index) {
    fw_workshare *loop = self->loop;
    fw_stopwatch since = fw_stopwatch_start();
    for (unsigned tries = 0; !is_done(loop); tries++) {
        fw_duration waited = fw_elapsed(since);
        if (waited > BRIEF_WAIT && tries >= loop->capacity) break;
        *index = *index + 1 < loop->capacity ? *index + 1 : 0;
        if (steal(self, *index)) return true;
        if (tries >= loop->capacity) fw_pause(1);
    }
    return false;
}

__attribute__((noinline)) static void finish(fw_stint *self) {
    fw_workshare *loop = self->loop;
    for (unsigned index = 0, misses = 0;;) {
        fw_stint_end(self);
        if (poll(self, &index)) {
            fw_stint_run(self, (fw_span){});
            continue;
        }
        if (is_done(loop)) return;
        uint32_t marks = marks_of_a_helper(loop);
        if (marks)
            FW_RUN(loop->owner->pool, NULL, await_helper, loop, marks);
        else if (misses++ > 0)
            fw_yield(); /* a helper has lost its core between its claim and its lineage */
    }
}

/* --- The whole --- */

/* From the owner's own share, so that what sharing costs does not pass for work; and from the rest
 * of the time where that shows other shares to be slower. */
static fw_duration estimate_work(const fw_workshare *loop, uint32_t own_units, fw_duration own,
                                 fw_duration all) {
    double by_share = (double)own * loop->units / own_units, most = (double)all * loop->capacity;
    fw_duration rest = all - own - BRIEF_WAIT;
    if (by_share < (double)rest) by_share = (double)rest;
    return (fw_duration)(by_share < most ? by_share : most);
}

/* The owner's share is timed from its first step, so this sees the toll at the end, and not all
 * of that at the start. */
static void note_toll(fw_seat *seat, fw_duration toll) {
    toll = toll + toll / 2;
    seat->loop_toll += ((toll < MOST_TOLL ? toll : MOST_TOLL) - seat->loop_toll) / 8;
}

static fw_status run_whole(fw_loop_job *job) {
    void *local = NULL;
    fw_loop_body_call(&job->body, job->begin, job->end, &local);
    job->work = FW_UNKNOWN_WORK;
    return FW_OK;
}

/* Then a tiny loop is most likely an inner one, and nobody could help if the guess were wrong. One
 * thread may sleep, since the outer loop's caller may have its seat. */
static bool are_all_in_a_loop(fw_pool *pool) {
    fw_workshare *latest = fw_load(&pool->latest_loop, FW_ACQUIRE);
    if (!latest || fw_workshare_state(latest) < FW_LOOP_OFFERED) return false;
    uint32_t idle = fw_load(&pool->idle, FW_RELAXED);
    return idle == 0 || idle == FW_ONE_WAKEABLE;
}

fw_status fw_loop_job_run(fw_loop_job *job) {
    fw_seat *seat = fw_this_thread.seat;
    unsigned threads = seat ? (unsigned)fw_load(&seat->pool->threads.core, FW_RELAXED) : 1;
    if (!seat && job->is_stoppable) return FW_NO_MEMORY;
    if ((threads == 1 && !job->is_stoppable) || job->end - job->begin == 1) return run_whole(job);
    loop_plan plan = plan_for(seat, job, threads);
    if (!plan.started && are_all_in_a_loop(seat->pool)) return run_whole(job);
    fw_workshare *loop = fw_workshare_obtain(seat, threads, plan.state == FW_LOOP_HIDDEN);
    if (!loop) return FW_NO_MEMORY;
    describe(loop, job, &plan);
    fw_stint stint = {
        .loop = loop, .home = loop->shares, .grain = loop->grain, .patience = loop->patience};
    if (plan.state == FW_LOOP_HIDDEN) /* at first no more than a thread's part, lest it be slow */
        stint.ramp = plan.work < 0 ? 1 : (loop->units >> (31 - __builtin_clz(2 * threads - 1))) + 1;
    fw_span piece =
        deal(loop, &plan, stint.ramp && stint.ramp < stint.grain ? stint.ramp : stint.grain);
    advertise(loop, &plan);
    fw_stint_run(&stint, piece);

    uint32_t own_units = stint.done;
    fw_stopwatch started = {plan.started};
    fw_duration own = plan.started && own_units < loop->units ? fw_elapsed(started) : 0;
    if (stint.uncounted < loop->units) finish(&stint);
    if (!loop->is_for_hidden) loop->unhelped = stint.done == loop->units ? loop->unhelped + 1 : 0;
    job->work = fw_workshare_state(loop) == FW_LOOP_URGENT ? FW_MILLISECOND : FW_UNKNOWN_WORK;
    if (plan.started) {
        fw_duration all = fw_elapsed(started);
        seat->loop_ended.started = plan.started + (uint64_t)all;
        job->work = own ? estimate_work(loop, own_units, own, all) : all;
        if (stint.done < loop->units && plan.work < 4 * MOST_TOLL * plan.threads)
            note_toll(seat, all - job->work / plan.threads);
    }
    fw_store(&loop->state, FW_LOOP_OVER, FW_RELAXED);
    return FW_OK;
}

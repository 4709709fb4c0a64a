#include "pool/stint.h"

#include "base/minmax.h"
#include "pool/sleep.h"
#include "pool/theft.h"

enum { RAMP_GROWTH = 4 };

/* The last pieces of a share shrink to this fraction of the grain, so that threads end together. */
enum { LAST_PIECE = 4 };

/* A loop that outlasts its guess calls for help, and goes on in smaller pieces. */
__attribute__((noinline)) static void refine(fw_stint *self, fw_duration elapsed) {
    fw_workshare *loop = self->loop;
    self->patience = 2 * elapsed;
    uint32_t grain = fw_grain_for(loop->units, loop->capacity, 4 * elapsed);
    if (grain < self->grain) self->grain = grain;
    fw_workshare_urge(loop);
}

/* A loop that was too short to time is late once it has been urged. */
static inline void retune(fw_stint *self) {
    uint64_t started = fw_load(&self->loop->started, FW_RELAXED);
    if (!started && fw_workshare_state(self->loop) != FW_LOOP_URGENT) return;
    fw_duration elapsed = started ? fw_elapsed((fw_stopwatch){started}) : FW_MILLISECOND;
    if (elapsed >= self->patience) refine(self, elapsed);
}

static uint32_t piece_length(const fw_stint *self, uint32_t left) {
    if (self->ramp) return (uint32_t)fw_min(self->ramp, self->grain);
    uint32_t least = (self->grain - 1) / LAST_PIECE + 1;
    if (left <= fw_load(&self->home->few, FW_RELAXED)) return self->grain;
    return (uint32_t)fw_min(self->grain, left / 2 > least ? left / 2 : least);
}

/* Sequentially consistent, like the owner's store of the marks and its looks at the shares. */
static void alert_owner(fw_workshare *loop) {
    if (!fw_is_with_thief(fw_load(&loop->record.marks, FW_SEQ_CST))) return;
    fw_fetch_or(&loop->record.marks, FW_DONE, FW_SEQ_CST);
    fw_wake_join(&loop->owner->queues.forks);
}

/* The owner may still be dealing, and would overwrite a share that it has not reached. */
static bool try_put(fw_workshare *loop, fw_share *share, fw_span span) {
    if (share - loop->shares < fw_load(&loop->dealt, FW_RELAXED) &&
        fw_load(&share->round, FW_ACQUIRE) != fw_load(&loop->round, FW_RELAXED))
        return false;
    fw_span seen = fw_share_span(share);
    return fw_span_length(seen) == 0 && fw_share_swap(share, seen, span);
}

/* Puts what the stint holds within reach of other thieves, in an empty share that becomes its home.
 * The load of the state pairs with the fence in fw_workshare_urge. */
__attribute__((noinline)) static void expose(fw_stint *self) {
    fw_workshare *loop = self->loop;
    unsigned index = (unsigned)(self->home - loop->shares), tries = loop->capacity;
    while (!try_put(loop, &loop->shares[index], self->held)) {
        if (--tries == 0) return;
        index = (index + 1) % loop->capacity;
    }
    self->home = &loop->shares[index];
    self->held = (fw_span){};
    alert_owner(loop);
    if (fw_load(&loop->state, FW_SEQ_CST) == FW_LOOP_URGENT) fw_notify(loop->owner->pool);
}

FW_ALWAYS_INLINE bool next_piece(fw_stint *self, fw_span *piece) {
    if (fw_span_length(self->held) > 0) {
        retune(self);
        *piece = fw_span_cut(&self->held, piece_length(self, fw_span_length(self->held)));
        if (fw_span_length(self->held) > 0) expose(self);
        return true;
    }
    for (fw_span seen; fw_span_length(seen = fw_share_span(self->home)) > 0;) {
        retune(self);
        fw_span left = seen;
        *piece = fw_span_cut(&left, piece_length(self, fw_span_length(seen)));
        if (fw_share_swap(self->home, seen, left)) return true;
    }
    return false;
}

static void count(fw_stint *self) {
    if (self->uncounted > 0) fw_shares_finish(self->loop->shares, self->origin, self->uncounted);
    self->uncounted = 0;
}

static inline void run_piece(fw_stint *self, fw_span piece) {
    fw_workshare *loop = self->loop;
    unsigned origin = fw_dealt_to(piece.begin, loop->units, fw_load(&loop->dealt, FW_RELAXED));
    if (origin != self->origin) count(self);
    self->origin = origin;
    self->uncounted += fw_span_length(piece);
    self->done += fw_span_length(piece);
    if (self->ramp) self->ramp = (uint32_t)fw_min((uint64_t)self->ramp * RAMP_GROWTH, self->grain);
    size_t begin = loop->begin + ((size_t)piece.begin << loop->shift);
    size_t end =
        loop->begin + (piece.end == loop->units ? loop->count : (size_t)piece.end << loop->shift);
    fw_loop_body_call(&loop->body, begin, end, &self->local);
}

void fw_stint_run(fw_stint *stint, fw_span piece) {
    do {
        if (fw_span_length(piece) > 0) run_piece(stint, piece);
    } while (next_piece(stint, &piece));
}

void fw_stint_end(fw_stint *stint) {
    count(stint);
    alert_owner(stint->loop);
}

/* --- Helpers --- */

/* A first piece of its own share; or the back half of another's, as what the stint holds. */
static bool claim(fw_stint *self, fw_share *share, fw_span *piece) {
    fw_span seen = fw_share_span(share), left = seen;
    if (fw_span_length(seen) == 0) return false;
    self->grain = fw_load(&share->grain, FW_RELAXED);
    if (share == self->home && self->grain > 0) {
        *piece = fw_span_cut(&left, self->grain);
    } else {
        left.end = seen.begin + fw_span_length(seen) / 2;
        self->held = (fw_span){left.end, seen.end};
    }
    return fw_share_swap(share, seen, left);
}

/* A join may help only with a descendant's loop. While it is a visitor no other loop can take that
 * one's place; the count pairs with the look in fw_workshare_obtain. */
static bool claim_for_join(fw_stint *self, fw_share *share, const fw_thief *join, fw_span *piece) {
    fw_workshare *loop = self->loop;
    fw_fetch_add(&loop->visitors, 1, FW_SEQ_CST);
    bool is_claimed = fw_span_length(fw_share_span(share)) > 0 &&
                      fw_may_take(join, fw_load(&loop->parent, FW_ACQUIRE)) &&
                      claim(self, share, piece);
    fw_fetch_sub(&loop->visitors, 1, FW_RELEASE);
    return is_claimed;
}

void fw_loop_help(fw_seat *seat, fw_opening opening, const fw_thief *thief) {
    fw_workshare *loop = opening.loop;
    fw_stint stint = {.loop = loop, .home = fw_home_share(loop, seat)};
    fw_span piece = {};
    __builtin_prefetch(&loop->body);
    __builtin_prefetch(&loop->started);
    if (!(thief->frame ? claim_for_join(&stint, opening.share, thief, &piece)
                       : claim(&stint, opening.share, &piece)))
        return;
    fw_theft theft = {.victim = &loop->owner->queues.forks,
                      .record = &loop->record,
                      .parent = fw_load(&loop->parent, FW_ACQUIRE)};
    stint.grain = loop->grain;
    stint.patience = loop->patience;
    fw_count(&seat->steals, 1);
    const fw_scope *scope = fw_scope_swap(loop->run.scope);
    fw_float_mode float_mode = fw_float_mode_swap(loop->run.float_mode);
    fw_task_begin(seat, thief->top, &theft, loop->run);
    fw_stint_run(&stint, piece);
    fw_task_end(seat);
    fw_scope_swap(scope);
    fw_stint_end(&stint);
    fw_float_mode_swap(float_mode);
}

/* Workshares: where a seat posts its parallel loops, and how idle workers find them. They last as
 * long as the pool and are used again, so anyone may look at one at any time. docs/internals.md
 * explains the protocol. */
#ifndef FW_POOL_WORKSHARE_H
#define FW_POOL_WORKSHARE_H

#include "pool/loop_job.h"
#include "pool/pool.h"
#include "queues/shares.h"

/* Who is to help with a loop. Its owner sets it, and anyone may raise it to FW_LOOP_URGENT. */
typedef enum fw_loop_state {
    FW_LOOP_OVER,
    FW_LOOP_HIDDEN,  /* nobody: it should be over before help could come */
    FW_LOOP_OFFERED, /* workers that are awake */
    FW_LOOP_URGENT   /* sleepers too */
} fw_loop_state;

struct fw_workshare {
    /* Constant. Hidden loops have workshares of their own, whose lines no worker polls. */
    fw_seat *owner;
    unsigned capacity; /* of `shares` */
    bool is_for_hidden;

    /* Rarely written. */
    FW_ATOMIC(fw_workshare *) next; /* of the same seat */
    FW_ATOMIC(bool) is_visible;
    FW_ATOMIC(unsigned) dealt; /* how many shares had work at the start */

    /* The owner writes these before it deals. The plain ones are for those that have a claim. */
    FW_ALIGNED(FW_CACHE_LINE) fw_loop_body body;
    size_t begin, count;
    uint32_t units, grain;
    unsigned shift; /* a unit is 2 to this power indices */
    fw_run_state run;
    fw_duration patience; /* after which the guess of its length was wrong */
    FW_ATOMIC(fw_loop_state) state;
    FW_ATOMIC(uint64_t) round;
    FW_ATOMIC(uint64_t) started;    /* a stopwatch; or 0, for a loop too short to time */
    FW_ATOMIC(fw_lineage *) parent; /* the owner's innermost, or NULL */

    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(unsigned) visitors; /* joins that are about to claim */
    unsigned unhelped; /* the owner's count of such loops in a row */

    /* Stands for the loop in its helpers' lineages, and is joined by an owner that has to wait. */
    FW_ALIGNED(FW_CACHE_LINE) fw_record record;

    fw_share shares[];
};

/* The acquire pairs with the release that links a new one. */
#define FW_FOR_EACH_WORKSHARE(loop, seat)                                          \
    for (fw_workshare * (loop) = fw_load(&(seat)->workshares, FW_ACQUIRE); (loop); \
         (loop) = fw_load(&(loop)->next, FW_ACQUIRE))

/* A share that had work a moment ago. */
typedef struct fw_opening {
    fw_workshare *loop;
    fw_share *share;
} fw_opening;

static inline fw_loop_state fw_workshare_state(fw_workshare *loop) {
    return fw_load(&loop->state, FW_RELAXED);
}

/* The share that a seat tries first, and so the part of a repeated loop that is in its cache. */
static inline fw_share *fw_home_share(fw_workshare *loop, const fw_seat *seat) {
    int away = seat->index - loop->owner->index, capacity = (int)loop->capacity;
    return &loop->shares[away == 0 ? 0 : (away % capacity + capacity) % capacity];
}

/* The holder. One that is not in use; or NULL, without memory or when loops nest too deeply. */
fw_workshare *fw_workshare_obtain(fw_seat *seat, unsigned capacity, bool is_for_hidden);
void fw_workshares_destroy(fw_seat *seat);

/* Anyone. Calls for help with a loop, unless it is over. */
void fw_workshare_urge(fw_workshare *loop);

/* The same for each of the seat's loops. */
void fw_workshares_urge(fw_seat *seat);

bool fw_workshare_has_work(fw_workshare *loop);
bool fw_seat_has_loop(fw_seat *seat, fw_loop_state least); /* with work left to claim */
bool fw_has_urgent_loop(fw_pool *pool);

/* One look at the seat's home share and at another, in the loop that was last posted, */
bool fw_find_in_latest_loop(fw_seat *seat, fw_opening *opening);

/* or in each of the victim's loops that the thief may help with. */
bool fw_find_in_loops_of(fw_seat *victim, const fw_thief *thief, fw_opening *opening);

#endif

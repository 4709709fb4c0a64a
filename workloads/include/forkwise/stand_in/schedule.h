/* How a peer shares out a loop whose grain is FW_AUTO_GRAIN. The scheduler's name chooses, as in
 * libgomp-dynamic. */
#ifndef FORKWISE_STAND_IN_SCHEDULE_H
#define FORKWISE_STAND_IN_SCHEDULE_H

#include <forkwise.h>

typedef enum peer_schedule_kind {
    PEER_USUAL, /* what the peer's users get unless they ask */
    PEER_STATIC,
    PEER_DYNAMIC,
    PEER_GUIDED,
    PEER_AFFINITY
} peer_schedule_kind;

FW_API peer_schedule_kind peer_schedule(void);

/* Fine enough for skewed work, and coarse enough that handing a piece out costs little. */
enum { PEER_PIECES_A_THREAD = 32 };

/* The grain that cuts the range, which is not empty, into at most so many pieces. */
static inline size_t peer_grain(size_t begin, size_t end, size_t pieces) {
    return (end - begin - 1) / pieces + 1;
}

/* A loop inside another's body, on a peer that gives it no threads. */
static inline fw_status peer_plain_for(size_t begin, size_t end, size_t grain,
                                       fw_range_function *body, void *context) {
    for (; grain != FW_AUTO_GRAIN && end - begin > grain; begin += grain)
        body(context, begin, begin + grain);
    body(context, begin, end);
    return FW_OK;
}

#endif

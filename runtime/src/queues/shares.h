/* A loop's work, in shares. Each holds a span of units, which its holder takes from the front and
 * thieves from the back. A span that is not empty is always work of the loop that is running, so a
 * thread claims first and reads what the loop is afterwards, and nobody waits for one that has
 * claimed nothing. */
#ifndef FW_QUEUES_SHARES_H
#define FW_QUEUES_SHARES_H

#include "base/stopwatch.h"
#include "base/system.h"

#define FW_MOST_UNITS (UINT32_C(1) << 31)

typedef struct fw_span {
    uint32_t begin, end;
} fw_span;

typedef struct fw_share {
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(uint64_t) span;
    /* The units dealt here that are not done, wherever they are by now, and the children that have
     * any left. */
    FW_ATOMIC(uint32_t) pending;
    FW_ATOMIC(uint64_t) round; /* in which it was last dealt; stored after the span */
    /* Hints for a thread that has yet to claim: a piece's units, and how few are not worth a steal.
     */
    FW_ATOMIC(uint32_t) grain, few;
    FW_ATOMIC(uint64_t) due; /* a stopwatch reading, from when even so few are */
} fw_share;

static inline uint32_t fw_span_length(fw_span span) {
    return span.end - span.begin;
}

/* Takes up to `most` units off the front. */
static inline fw_span fw_span_cut(fw_span *span, uint32_t most) {
    uint32_t begin = span->begin;
    span->begin += most < fw_span_length(*span) ? most : fw_span_length(*span);
    return (fw_span){begin, span->begin};
}

static inline uint64_t fw_span_word(fw_span span) {
    return (uint64_t)span.end << 32 | span.begin;
}

/* Sequentially consistent, for a sleeper's last look. */
static inline fw_span fw_share_span(fw_share *share) {
    uint64_t word = fw_load(&share->span, FW_SEQ_CST);
    return (fw_span){(uint32_t)word, (uint32_t)(word >> 32)};
}

static inline bool fw_is_worth_a_steal(fw_share *share, fw_span span) {
    uint32_t length = fw_span_length(span);
    return length > 0 && (length > fw_load(&share->few, FW_RELAXED) ||
                          fw_rough_now() > fw_load(&share->due, FW_RELAXED));
}

/* A claim acquires what the span's dealer, and whoever passed it on, had released. */
static inline bool fw_share_swap(fw_share *share, fw_span seen, fw_span left) {
    uint64_t word = fw_span_word(seen);
    return fw_compare_exchange(&share->span, &word, fw_span_word(left), FW_SEQ_CST, FW_RELAXED);
}

/* --- Dealing: `units` in `dealt` nearly equal spans --- */

static inline fw_span fw_dealt_span(unsigned index, uint32_t units, unsigned dealt) {
    return (fw_span){(uint32_t)((uint64_t)units * index / dealt),
                     (uint32_t)((uint64_t)units * (index + 1) / dealt)};
}

static inline unsigned fw_dealt_to(uint32_t unit, uint32_t units, unsigned dealt) {
    return dealt == 1 ? 0 : (unsigned)((((uint64_t)unit + 1) * dealt - 1) / units);
}

/* --- Completion is counted up a tree. The first FW_SHARE_FANOUT shares are its top. --- */

#ifndef FW_SHARE_FANOUT
#define FW_SHARE_FANOUT 8
#endif

static inline uint32_t fw_share_children(unsigned index, unsigned dealt) {
    unsigned first = (index + 1) * FW_SHARE_FANOUT;
    return first >= dealt ? 0 : dealt - first < FW_SHARE_FANOUT ? dealt - first : FW_SHARE_FANOUT;
}

/* It may end the loop. Pairs with the loads below, which make the work's writes visible. */
static inline void fw_shares_finish(fw_share *shares, unsigned index, uint32_t units) {
    while (fw_fetch_sub(&shares[index].pending, units, FW_SEQ_CST) == units &&
           index >= FW_SHARE_FANOUT) {
        index = index / FW_SHARE_FANOUT - 1;
        units = 1;
    }
}

static inline bool fw_shares_are_done(fw_share *shares, unsigned dealt) {
    for (unsigned index = 0; index < dealt && index < FW_SHARE_FANOUT; index++)
        if (fw_load(&shares[index].pending, FW_SEQ_CST)) return false;
    return true;
}

#endif

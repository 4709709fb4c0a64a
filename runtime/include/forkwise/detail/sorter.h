/* The two halves of a sort. The library decides what to do and on which thread (loops/sort.c),
 * and reaches the elements only through a sorter: a table of loops over ranges of indices. The
 * loops are written once, below, and compiled for each type of element. None of them relies on the
 * comparison to stay within its range or to end. */
#ifndef FORKWISE_DETAIL_SORTER_H
#define FORKWISE_DETAIL_SORTER_H

#include <forkwise/options.h>
#include <forkwise/stop.h>

enum { FW_LONGEST_NETWORK = 16 };

typedef struct fw_pivot {
    size_t index;        /* outside the range that it partitions */
    bool ties_go_first;  /* elements equal to it join the smaller ones */
    bool looks_in_order; /* few elements will have to move */
} fw_pivot;

typedef struct fw_median {
    size_t which;    /* 0, 1 or 2 */
    size_t descents; /* of the two steps from one of the three elements to the next */
} fw_median;

/* A call that fails may return zero, and request the stop. */
typedef struct fw_sorter {
    bool (*less)(void *range, size_t left, size_t right);
    void (*swap)(void *range, size_t first, size_t second); /* two different elements */
    fw_median (*median)(void *range, size_t first, size_t second, size_t third);
    /* Swaps `count` elements from `first` on with as many others from `second` on, or from `second`
     * down if `is_mirrored`. */
    void (*swap_many)(void *range, size_t first, size_t second, size_t count, bool is_mirrored);
    bool (*is_sorted)(void *range, size_t begin, size_t end);
    /* Moves the elements that go before the pivot to the front, and returns how many they are. */
    size_t (*partition)(void *range, size_t begin, size_t end, const fw_pivot *pivot);
    /* Sorts up to FW_LONGEST_NETWORK elements, or a few more that look in order. */
    void (*sort_short)(void *range, size_t begin, size_t count, bool looks_in_order);
} fw_sorter;

/* Sorts the indices [0, count). Gives up soon after a request of `stop`, which may be NULL. */
FW_API fw_status fw_sort_with(fw_pool *pool, fw_stop *stop, size_t count, const fw_sorter *sorter,
                              void *range);

/* --- A sorter's loops --- */

/* What they need of single elements. In C the functions are constants, and so are inlined; in C++
 * they are the members of any class. */
#ifdef __cplusplus
#define FW_FOR_ANY_ELEMENTS_     \
    template <class fw_elements> \
    FW_ALWAYS_INLINE
#else
#define FW_FOR_ANY_ELEMENTS_ FW_ALWAYS_INLINE
typedef struct fw_elements {
    void *range;
    bool is_light; /* an element costs less to move than a mispredicted branch */
    bool (*less)(void *range, size_t left, size_t right);
    void (*swap)(void *range, size_t first, size_t second); /* if light, perhaps with itself */
    void (*swap_if)(void *range, size_t first, size_t second, bool swaps); /* only if light */
} fw_elements;
#endif

enum { FW_LARGEST_LIGHT_ELEMENT = 16 }; /* in bytes */

/* A swap_if for `size` bytes. A mask, because compilers turn a choice back into a branch. */
FW_ALWAYS_INLINE void fw_swap_bytes_if(void *first, void *second, size_t size, bool swaps) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        size_t part = size - at < sizeof(uint64_t) ? size - at : sizeof(uint64_t);
        uint64_t one = 0, other = 0;
        __builtin_memcpy(&one, (char *)first + at, part);
        __builtin_memcpy(&other, (char *)second + at, part);
        uint64_t change = (one ^ other) & -(uint64_t)swaps;
        one ^= change, other ^= change;
        __builtin_memcpy((char *)first + at, &one, part);
        __builtin_memcpy((char *)second + at, &other, part);
    }
}

FW_FOR_ANY_ELEMENTS_ fw_median fw_elements_median(fw_elements all, size_t first, size_t second,
                                                  size_t third) {
    size_t early = all.less(all.range, second, first), late = all.less(all.range, third, second);
    size_t outer = all.less(all.range, third, first);
    fw_median median = {(early == late) + 2 * ((early ^ late) & (late ^ outer)), early + late};
    return median;
}

FW_FOR_ANY_ELEMENTS_ void fw_elements_swap_many(fw_elements all, size_t first, size_t second,
                                                size_t count, bool is_mirrored) {
    if (is_mirrored)
        for (size_t i = 0; i < count; i++) all.swap(all.range, first + i, second - i);
    else
        for (size_t i = 0; i < count; i++) all.swap(all.range, first + i, second + i);
}

/* A block has no branch, so that it can be vectorised. */
FW_FOR_ANY_ELEMENTS_ bool fw_elements_are_sorted(fw_elements all, size_t begin, size_t end) {
    enum { BLOCK = 32 };
    size_t next = begin + 1;
    for (; next + BLOCK <= end; next += BLOCK) {
        unsigned descents = 0;
        for (size_t i = 0; i < BLOCK; i++) descents += all.less(all.range, next + i, next + i - 1);
        if (descents) return false;
    }
    for (; next < end; next++)
        if (all.less(all.range, next, next - 1)) return false;
    return true;
}

FW_FOR_ANY_ELEMENTS_ bool fw_goes_first(fw_elements all, size_t index, size_t pivot,
                                        bool with_ties) {
    return with_ties ? !all.less(all.range, pivot, index) : all.less(all.range, index, pivot);
}

/* Lomuto's partition without a branch: it swaps every element. A few comparisons come before their
 * swaps, so that no load has to wait for the address of the store before it. */
FW_FOR_ANY_ELEMENTS_ size_t fw_partition_lomuto(fw_elements all, size_t begin, size_t end,
                                                size_t pivot, bool with_ties) {
    enum { AHEAD = 8 };
    size_t boundary = begin, next = begin;
    for (; next + AHEAD <= end; next += AHEAD) {
        size_t goes_first[AHEAD];
#pragma GCC unroll 8
        for (size_t i = 0; i < AHEAD; i++)
            goes_first[i] = fw_goes_first(all, next + i, pivot, with_ties);
#pragma GCC unroll 8
        for (size_t i = 0; i < AHEAD; i++) {
            all.swap(all.range, boundary, next + i);
            boundary += goes_first[i];
        }
    }
    for (; next < end; next++) {
        bool goes_first = fw_goes_first(all, next, pivot, with_ties);
        all.swap(all.range, boundary, next);
        boundary += goes_first;
    }
    return boundary;
}

/* Hoare's partition in blocks, after Edelkamp and Weiss: it lists the misplaced elements of a block
 * at each end without a branch, and swaps only those. */
FW_FOR_ANY_ELEMENTS_ size_t fw_partition_hoare(fw_elements all, size_t begin, size_t end,
                                               size_t pivot, bool with_ties) {
    enum { BLOCK = 128 };
    unsigned char lows[BLOCK], highs[BLOCK]; /* offsets from low_base up, and from high_base down */
    size_t low_base = 0, low_next = 0, low_count = 0, high_base = 0, high_next = 0, high_count = 0;
    while (begin < end) { /* which bound the elements not yet compared */
        if (low_next == low_count) {
            size_t length = high_next == high_count ? (end - begin) / 2 : end - begin;
            if (length > BLOCK) length = BLOCK;
            low_base = begin, low_next = low_count = 0;
#pragma GCC unroll 4
            for (size_t i = 0; i < length; i++) {
                lows[low_count] = (unsigned char)i;
                low_count += !fw_goes_first(all, low_base + i, pivot, with_ties);
            }
            begin += length;
        }
        if (high_next == high_count) {
            size_t length = end - begin < BLOCK ? end - begin : (size_t)BLOCK;
            high_base = end - 1, high_next = high_count = 0;
#pragma GCC unroll 4
            for (size_t i = 0; i < length; i++) {
                highs[high_count] = (unsigned char)i;
                high_count += fw_goes_first(all, high_base - i, pivot, with_ties);
            }
            end -= length;
        }
        while (low_next < low_count && high_next < high_count)
            all.swap(all.range, low_base + lows[low_next++], high_base - highs[high_next++]);
    }
    /* One block may have misplaced elements left. They go to its inner end. */
    while (low_count > low_next) {
        size_t misplaced = low_base + lows[--low_count];
        if (misplaced != --begin) all.swap(all.range, misplaced, begin);
    }
    for (; high_count > high_next; begin++) {
        size_t misplaced = high_base - highs[--high_count];
        if (misplaced != begin) all.swap(all.range, misplaced, begin);
    }
    return begin;
}

FW_FOR_ANY_ELEMENTS_ size_t fw_elements_partition(fw_elements all, size_t begin, size_t end,
                                                  const fw_pivot *pivot) {
    size_t at = pivot->index;
    if (all.is_light && !pivot->looks_in_order)
        end = pivot->ties_go_first ? fw_partition_lomuto(all, begin, end, at, true)
                                   : fw_partition_lomuto(all, begin, end, at, false);
    else
        end = pivot->ties_go_first ? fw_partition_hoare(all, begin, end, at, true)
                                   : fw_partition_hoare(all, begin, end, at, false);
    return end - begin;
}

/* Batcher's merge exchange (Knuth's algorithm 5.2.2M) for 16 elements: the offsets of each pair to
 * put in order, as two hexadecimal digits. Without the pairs that reach too far it sorts fewer. */
enum { FW_NETWORK_PAIRS = 63 };
static const unsigned char fw_network[FW_NETWORK_PAIRS] = {
    0x08, 0x19, 0x2a, 0x3b, 0x4c, 0x5d, 0x6e, 0x7f, 0x04, 0x15, 0x26, 0x37, 0x8c, 0x9d, 0xae, 0xbf,
    0x48, 0x59, 0x6a, 0x7b, 0x02, 0x13, 0x46, 0x57, 0x8a, 0x9b, 0xce, 0xdf, 0x28, 0x39, 0x6c, 0x7d,
    0x24, 0x35, 0x68, 0x79, 0xac, 0xbd, 0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef, 0x18, 0x3a,
    0x5c, 0x7e, 0x14, 0x36, 0x58, 0x7a, 0x9c, 0xbe, 0x12, 0x34, 0x56, 0x78, 0x9a, 0xbc, 0xde};

/* For heavy elements: a binary insertion sort of their offsets, four bits each in one word, which
 * makes few comparisons and no branch on them. Then each element takes at most one swap. */
FW_FOR_ANY_ELEMENTS_ void fw_sort_by_offsets(fw_elements all, size_t begin, size_t count) {
    uint64_t order = 0;
    for (size_t next = 1; next < count; next++) {
        size_t place = 0;
        for (size_t places = next + 1; places > 1; places -= places / 2) {
            size_t rival = order >> 4 * (place + places / 2 - 1) & 15;
            place += places / 2 * !all.less(all.range, begin + next, begin + rival);
        }
        uint64_t later = order & ~UINT64_C(0) << 4 * place;
        order = (order ^ later) | (uint64_t)next << 4 * place | later << 4;
    }
    size_t position_of[FW_LONGEST_NETWORK], element_at[FW_LONGEST_NETWORK];
    for (size_t i = 0; i < FW_LONGEST_NETWORK; i++) position_of[i] = element_at[i] = i;
    for (size_t to = 0; to + 1 < count; to++, order >>= 4) {
        size_t from = position_of[order & 15];
        if (from != to) all.swap(all.range, begin + to, begin + from);
        position_of[element_at[from] = element_at[to]] = from;
    }
}

/* Unrolled, because the processor then learns which load needs which store. */
FW_FOR_ANY_ELEMENTS_ void fw_sort_by_network(fw_elements all, size_t begin, size_t count) {
#pragma GCC unroll 63
    for (size_t pair = 0; pair < FW_NETWORK_PAIRS; pair++) {
        size_t low = fw_network[pair] / 16, high = fw_network[pair] % 16;
        if (high >= count) continue;
        bool swaps = all.less(all.range, begin + high, begin + low);
        all.swap_if(all.range, begin + low, begin + high, swaps);
    }
}

FW_FOR_ANY_ELEMENTS_ void fw_sort_by_insertion(fw_elements all, size_t begin, size_t count) {
    for (size_t next = begin + 1; next < begin + count; next++)
        for (size_t at = next; at > begin && all.less(all.range, at, at - 1); at--)
            all.swap(all.range, at - 1, at);
}

FW_FOR_ANY_ELEMENTS_ void fw_elements_sort_short(fw_elements all, size_t begin, size_t count,
                                                 bool looks_in_order) {
    if (looks_in_order)
        fw_sort_by_insertion(all, begin, count);
    else if (all.is_light)
        fw_sort_by_network(all, begin, count);
    else
        fw_sort_by_offsets(all, begin, count);
}

#endif

#include "sorting.h"

#include <string.h>

enum { INPUT_RANDOM, INPUT_SORTED, INPUT_REVERSED, INPUT_EQUAL };
enum { INSERTION_SORT_LIMIT = 12, NINE_SAMPLES_FROM = 128 };

static uint64_t fingerprint(const uint64_t *keys, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        total += fw_random(&key);
    }
    return total;
}

const char *setup_keys(fw_trial *trial) {
    size_t count = (size_t)trial->size;
    sort_state *state = trial->state = fw_trial_alloc(trial, 1, sizeof *state);
    state->keys = fw_trial_alloc(trial, count, sizeof(uint64_t));
    state->original = fw_trial_alloc(trial, count, sizeof(uint64_t));
    uint64_t random = trial->seed;
    for (size_t i = 0; i < count; i++) {
        const uint64_t by_input[] = {[INPUT_RANDOM] = fw_random(&random),
                                     [INPUT_SORTED] = i,
                                     [INPUT_REVERSED] = count - i,
                                     [INPUT_EQUAL] = trial->seed};
        state->original[i] = by_input[trial->parameters[0]];
    }
    state->fingerprint = fingerprint(state->original, count);
    return NULL;
}

void restore_keys(fw_trial *trial) {
    sort_state *state = trial->state;
    memcpy(state->keys, state->original, (size_t)trial->size * sizeof(uint64_t));
}

void sort_all_keys(fw_trial *trial) {
    sort_state *state = trial->state;
    sort_keys(state->keys, (size_t)trial->size);
}

const char *check_keys(fw_trial *trial) {
    const sort_state *state = trial->state;
    size_t count = (size_t)trial->size;
    for (size_t i = 1; i < count; i++)
        if (state->keys[i - 1] > state->keys[i]) return "the keys are not in order";
    if (fingerprint(state->keys, count) != state->fingerprint) return "keys were lost or doubled";
    return NULL;
}

static uint64_t *median_of(uint64_t *a, uint64_t *b, uint64_t *c) {
    uint64_t *low = *a < *b ? a : b;
    uint64_t *high = *a < *b ? b : a;
    uint64_t *capped = *c < *high ? c : high;
    return *capped < *low ? low : capped;
}

/* Long ranges are sampled at scattered places, so that no regular pattern gives bad pivots. */
static uint64_t *choose_pivot(uint64_t *keys, size_t count) {
    if (count < NINE_SAMPLES_FROM)
        return median_of(keys + count / 4, keys + count / 2, keys + count * 3 / 4);
    uint64_t random = count;
    uint64_t *medians[3];
    size_t third = count / 3;
    for (int i = 0; i < 3; i++) {
        uint64_t *first = keys + fw_random(&random) % third;
        medians[i] = median_of(first, first + third, first + 2 * third);
    }
    return median_of(medians[0], medians[1], medians[2]);
}

/* Moves the keys below `bound` to the front, with no branch on a key, and returns their number. */
static size_t gather_below(uint64_t *keys, size_t count, uint64_t bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = keys[i];
        keys[i] = keys[below];
        keys[below] = key;
        below += key < bound;
    }
    return below;
}

key_split partition_keys(uint64_t *keys, size_t count) {
    uint64_t *chosen = choose_pivot(keys, count);
    uint64_t pivot = *chosen;
    *chosen = keys[0];
    size_t low = gather_below(keys + 1, count - 1, pivot);
    keys[0] = keys[low];
    keys[low] = pivot;

    key_split split = {low, low + 1};
    if (pivot == UINT64_MAX) {
        split.high_begin = count;
    } else if (low <= count / 32) {
        /* Few smaller keys suggest many equal ones, which would make the sort quadratic. */
        split.high_begin += gather_below(keys + low + 1, count - low - 1, pivot + 1);
    }
    return split;
}

/* Carries each key all the way down: more comparisons than stopping early, none mispredicted. */
static void insertion_sort(uint64_t *keys, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t carried = keys[i];
        for (size_t at = i; at > 0; at--) {
            uint64_t before = keys[at - 1];
            keys[at] = before > carried ? before : carried;
            carried = before > carried ? carried : before;
        }
        keys[0] = carried;
    }
}

void sort_keys(uint64_t *keys, size_t count) {
    while (count > INSERTION_SORT_LIMIT) {
        key_split split = partition_keys(keys, count);
        sort_keys(keys + split.high_begin, count - split.high_begin);
        count = split.low_end;
    }
    insertion_sort(keys, count);
}

/* Merges from both ends at once, which gives the CPU two independent chains of loads. Neither end
 * can run off a range in fewer steps than the shorter one has keys. */
void merge_keys(uint64_t *out, const uint64_t *a, size_t a_count, const uint64_t *b,
                size_t b_count) {
    const uint64_t *a_end = a + a_count, *b_end = b + b_count;
    uint64_t *out_end = out + a_count + b_count;
    while (a < a_end && b < b_end) {
        for (ptrdiff_t steps = a_end - a < b_end - b ? a_end - a : b_end - b; steps > 0; steps--) {
            bool b_first = *b < *a;
            *out++ = b_first ? *b : *a;
            a += !b_first;
            b += b_first;
            bool a_last = b_end[-1] < a_end[-1];
            *--out_end = a_last ? a_end[-1] : b_end[-1];
            a_end -= a_last;
            b_end -= !a_last;
        }
    }
    memcpy(out, a < a_end ? a : b, (size_t)(out_end - out) * sizeof *out);
}

#include "check.h"

#include <stdlib.h>
#include <string.h>

/* Long enough for the threads to share the first partitions. */
enum { LONG = 70001 };

static uint32_t scramble(size_t number) {
    uint64_t bits = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

typedef enum pattern {
    RANDOM,
    ASCENDING,
    DESCENDING,
    ALL_EQUAL,
    FEW_DISTINCT,
    MOSTLY_ONE_VALUE,
    ORGAN_PIPE,
    SAWTOOTH,
    NEARLY_ASCENDING,
    NEARLY_DESCENDING,
    ROTATED,
    PATTERNS
} pattern;

static uint32_t key_at(pattern shape, size_t index, size_t count) {
    uint32_t up = (uint32_t)index, down = (uint32_t)(count - index), any = scramble(index + count);
    const uint32_t keys[PATTERNS] = {[RANDOM] = any,
                                     [ASCENDING] = up,
                                     [DESCENDING] = down,
                                     [ALL_EQUAL] = 7,
                                     [FEW_DISTINCT] = any % 5,
                                     [MOSTLY_ONE_VALUE] = any % 20 ? UINT32_MAX / 2 : any,
                                     [ORGAN_PIPE] = up < down ? up : down,
                                     [SAWTOOTH] = up % 1000,
                                     [NEARLY_ASCENDING] = any % 100 ? up : any % down,
                                     [NEARLY_DESCENDING] = any % 100 ? down : any % down,
                                     [ROTATED] = down == 1 ? 0 : up + 1};
    return keys[shape];
}

/* An element starts with its key, and its other bytes tell it from its equals. */
typedef struct array {
    unsigned char *bytes;
    size_t count, size;
    uint64_t digest;
    atomic_size_t comparisons;
} array;

static uint32_t key_of(const array *self, const void *element) {
    size_t offset = (size_t)((const unsigned char *)element - self->bytes);
    CHECK(offset < self->count * self->size && offset % self->size == 0);
    uint32_t key = 0;
    memcpy(&key, element, self->size < sizeof key ? self->size : sizeof key);
    return key;
}

/* The same for any order of the elements. */
static uint64_t digest_of(const array *self) {
    uint64_t sum = 0;
    for (size_t i = 0; i < self->count; i++) {
        uint32_t hash = 0;
        for (size_t at = 0; at < self->size; at++)
            hash = scramble(hash + self->bytes[i * self->size + at]);
        sum += hash;
    }
    return sum;
}

static array make_array(pattern shape, size_t count, size_t size) {
    array made = {malloc(count * size + 1), .count = count, .size = size};
    CHECK(made.bytes);
    for (size_t at = 0; at < count * size; at++) made.bytes[at] = (unsigned char)scramble(at);
    for (size_t i = 0; i < count; i++) {
        uint32_t key = key_at(shape, i, count);
        memcpy(made.bytes + i * size, &key, size < sizeof key ? size : sizeof key);
    }
    made.digest = digest_of(&made);
    return made;
}

static int by_key(void *an_array, const void *left, const void *right) {
    return key_of(an_array, left) < key_of(an_array, right) ? -1 : 0;
}

static void sort_by(fw_pool *pool, array *self, fw_compare_function *compare) {
    CHECK_OK(fw_sort(pool, self->bytes, self->count, self->size, compare, self));
    CHECK(digest_of(self) == self->digest);
}

static void check_order_and_free(array *self) {
    for (size_t i = 1; i < self->count; i++)
        CHECK(by_key(self, self->bytes + i * self->size, self->bytes + (i - 1) * self->size) == 0);
    free(self->bytes);
}

static void check_sort(fw_pool *pool, pattern shape, size_t count, size_t size) {
    array items = make_array(shape, count, size);
    sort_by(pool, &items, by_key);
    check_order_and_free(&items);
}

POOL_TEST(every_pattern_is_sorted) {
    fw_pool *pool = create_pool(options);
    for (pattern shape = 0; shape < PATTERNS; shape++) {
        check_sort(pool, shape, 3000, 8);
        if (SLOWDOWN == 1 || options.scheduler == FW_STEAL)
            check_sort(pool, shape, LONG / 4, shape % 2 ? 4 : 12);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(every_short_count_and_size_is_sorted) {
    static const size_t sizes[] = {1, 3, 4, 8, 16, 31};
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)
        for (pattern shape = 0; shape < PATTERNS; shape++)
            for (size_t count = 0; count < 300; count += 1 + (count >= 20) * (SLOWDOWN - 1))
                check_sort(pool, shape, count, sizes[s]);
    check_sort(pool, RANDOM, 100, 5000);
    CHECK_OK(fw_pool_destroy(pool));
}

/* A network that sorts every sequence of zeros and ones sorts anything. */
TEST(the_network_sorts_all_zeros_and_ones) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    uint32_t bits[16];
    for (size_t count = 2; count <= 16; count++) {
        array items = {(unsigned char *)bits, .count = count, .size = sizeof *bits};
        for (uint32_t ones = 0; ones < 1U << count; ones++) {
            for (size_t i = 0; i < count; i++) bits[i] = ones >> i & 1;
            CHECK_OK(fw_sort(pool, bits, count, sizeof *bits, by_key, &items));
            for (size_t i = 0; i < count; i++)
                CHECK_EQUAL(bits[i], i >= count - (size_t)__builtin_popcount(ones));
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(many_threads_share_a_partition_of_many_pieces) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 70});
    check_sort(pool, RANDOM, 2200000 / SLOWDOWN, 4);
    CHECK_OK(fw_pool_destroy(pool));
}

static int counted(void *an_array, const void *left, const void *right) {
    ((array *)an_array)->comparisons++;
    return by_key(an_array, left, right);
}

TEST(order_and_duplicates_save_comparisons) {
    static const size_t most_each[PATTERNS] = {
        [ASCENDING] = 2, [DESCENDING] = 2, [ALL_EQUAL] = 2, [FEW_DISTINCT] = 6};
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    for (pattern shape = 0; shape < PATTERNS; shape++) {
        array items = make_array(shape, LONG, 4);
        sort_by(pool, &items, counted);
        CHECK(items.comparisons < (most_each[shape] ? most_each[shape] : 25) * LONG);
        check_order_and_free(&items);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Hostile comparisons --- */

/* McIlroy's adversary: it fixes each value as late as it can, and makes every pivot small. */
typedef struct adversary {
    uint32_t values[LONG], next_value, candidate;
    size_t comparisons;
} adversary;

static int spite(void *an_adversary, const void *left, const void *right) {
    adversary *self = an_adversary;
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    uint32_t *values = self->values;
    self->comparisons++;
    if (values[one] == LONG && values[other] == LONG)
        values[one == self->candidate ? one : other] = self->next_value++;
    if (values[one] == LONG || values[other] == LONG)
        self->candidate = values[one] == LONG ? one : other;
    return values[one] < values[other] ? -1 : 0;
}

TEST(an_adversary_gets_neither_quadratic_time_nor_a_deep_stack) {
    static adversary enemy = {.next_value = 2};
    static uint32_t items[LONG];
    for (uint32_t i = 0; i < LONG; i++) items[i] = i, enemy.values[i] = i < 2 ? 1 - i : LONG;
    fw_pool *pool =
        create_pool((fw_pool_options){.threads = 1, .stack_size = SLOWDOWN * 64 * 1024});
    CHECK_OK(fw_sort(pool, items, LONG, sizeof *items, spite, &enemy));
    for (size_t i = 1; i < LONG; i++) CHECK(enemy.values[items[i - 1]] <= enemy.values[items[i]]);
    CHECK(enemy.comparisons > 50 * LONG && enemy.comparisons < 80 * LONG); /* log2 is 16 */

    /* The input that it has made is no lasting weapon. */
    array frozen = {(unsigned char *)enemy.values, .count = LONG, .size = sizeof *items};
    frozen.digest = digest_of(&frozen);
    sort_by(pool, &frozen, counted);
    CHECK(frozen.comparisons < 35 * LONG);
    CHECK_OK(fw_pool_destroy(pool));
}

static int always_less(void *an_array, const void *left, const void *right) {
    return counted(an_array, left, right) - 1;
}

static int less_or_equal(void *an_array, const void *left, const void *right) {
    return -1 - counted(an_array, right, left);
}

static int at_random(void *an_array, const void *left, const void *right) {
    counted(an_array, left, right);
    return -(int)(scramble(((array *)an_array)->comparisons) % 2);
}

static int by_address(void *an_array, const void *left, const void *right) {
    counted(an_array, left, right);
    return (const char *)left > (const char *)right ? -1 : 0;
}

TEST(an_inconsistent_comparison_loses_nothing_and_ends) {
    static fw_compare_function *const faulty[] = {always_less, less_or_equal, at_random,
                                                  by_address};
    fw_pool *pool = create_pool((fw_pool_options){.threads = 3});
    for (size_t f = 0; f < sizeof faulty / sizeof *faulty; f++) {
        for (size_t count = 2; count < LONG / 2; count = count * 3 + 1) {
            for (size_t size = 8; size <= 12; size += 4) {
                array items = make_array(FEW_DISTINCT, count, size);
                sort_by(pool, &items, faulty[f]);
                CHECK(items.comparisons < 200 * count);
                free(items.bytes);
            }
        }
    }
    CHECK_OK(fw_pool_destroy(pool));
}

/* --- Threads --- */

static atomic_int workers_seen, worker_count;

/* From a point within the first partition, nobody goes on until a second worker has come. */
static int with_company(void *an_array, const void *left, const void *right) {
    if (((array *)an_array)->comparisons > LONG / 16) {
        int own = 1 << fw_worker_index();
        if (!(atomic_fetch_or(&workers_seen, own) & own)) increment(&worker_count);
        await_at_least(&worker_count, 2);
    }
    return counted(an_array, left, right);
}

TEST(the_first_partition_is_shared) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2, .max_spares = 2});
    array items = make_array(RANDOM, LONG, 4);
    sort_by(pool, &items, with_company);
    check_order_and_free(&items);
    CHECK_OK(fw_pool_destroy(pool));
}

static int by_first_byte(void *unused, const void *left, const void *right) {
    (void)unused;
    return *(const unsigned char *)left - *(const unsigned char *)right;
}

static uint64_t forks_of_a_sort(fw_pool *pool, size_t count) {
    uint64_t before = counts_of(pool).forks_recorded;
    array items = make_array(RANDOM, count, 4);
    sort_by(pool, &items, by_first_byte);
    free(items.bytes);
    return counts_of(pool).forks_recorded - before;
}

/* A sort decides by the clock, so one that loses its CPU may fork. Not all of them do. */
TEST(a_short_sort_forks_nothing) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2, .count_forks = FW_ON});
    while (forks_of_a_sort(pool, SLOWDOWN > 1 ? 16 : 300) > 0) continue;
    CHECK(forks_of_a_sort(pool, 10000) > 0);
    CHECK_OK(fw_pool_destroy(pool));
}

static void sort_some(void *pool, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) check_sort(pool, (pattern)i, LONG / 4, 4);
}

FW_VOID_TASK(sort_while_stopped, (fw_pool *, pool), (fw_stop *, stop)) {
    fw_stop_request(stop);
    sort_some(pool, RANDOM, ALL_EQUAL);
}

SCHEDULER_TEST(sorts_nest_and_finish_under_a_stop_request) {
    options.threads = 3;
    fw_pool *pool = create_pool(options);
    CHECK_OK(fw_for(pool, 0, 4, 1, sort_some, pool));
    fw_stop stop = {};
    CHECK_OK(FW_RUN_STOPPABLE(pool, &stop, NULL, sort_while_stopped, pool, &stop));
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(bad_sorts_are_refused_with_the_cause) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    uint32_t two[] = {2, 1};
    CHECK_OK(fw_sort(pool, NULL, 0, 4, by_key, NULL));
    CHECK_STATUS(fw_sort(NULL, two, 2, 4, by_key, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_sort(pool, NULL, 2, 4, by_key, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_sort(pool, two, 2, 4, NULL, NULL), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_sort(pool, two, 2, 0, by_key, NULL), FW_BAD_SIZE);
    CHECK_STATUS(fw_sort(pool, two, SIZE_MAX / 4, 4, by_key, NULL), FW_BAD_SIZE);
    CHECK_OK(fw_pool_shutdown(pool));
    CHECK_STATUS(fw_sort(pool, two, 2, 4, by_key, NULL), FW_SHUT_DOWN);
    CHECK_OK(fw_pool_destroy(pool));
}

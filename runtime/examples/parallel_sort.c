/* A merge sort that forks its halves. It is submitted as a future, so the main thread is free to
 * sort a copy with qsort meanwhile, and then compares the two. */
#include "require.h"

#include <string.h>

enum { COUNT = 200000, SHORT_RUN = 32 };

static void insertion_sort(unsigned *items, size_t count) {
    for (size_t sorted = 1; sorted < count; sorted++) {
        unsigned item = items[sorted];
        size_t place = sorted;
        for (; place > 0 && items[place - 1] > item; place--) items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Merges the sorted runs before and after `middle`. What is left of the second is in place. */
static void merge(unsigned *items, unsigned *scratch, size_t middle, size_t count) {
    memcpy(scratch, items, middle * sizeof *items);
    for (size_t left = 0, right = middle, next = 0; left < middle; next++)
        items[next] =
            right < count && items[right] < scratch[left] ? items[right++] : scratch[left++];
}

FW_VOID_TASK(sort, (unsigned *, items), (unsigned *, scratch), (size_t, count)) {
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return;
    }
    size_t middle = count / 2;
    FW_HANDLE(sort) left;
    FW_FORK(left, sort, items, scratch, middle);
    FW_CALL(sort, items + middle, scratch + middle, count - middle);
    FW_JOIN(left, sort);
    merge(items, scratch, middle, count);
}

static int compare(const void *left, const void *right) {
    unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;
    return (a > b) - (a < b);
}

int main(void) {
    static unsigned items[COUNT], scratch[COUNT], copy[COUNT];
    for (unsigned i = 0; i < COUNT; i++) items[i] = copy[i] = i * i * 2654435761U;

    fw_pool *pool;
    fw_future *sorted;
    REQUIRE(fw_default_pool(&pool));
    REQUIRE(FW_SUBMIT(pool, &sorted, sort, items, scratch, COUNT));
    qsort(copy, COUNT, sizeof *copy, compare);
    REQUIRE(FW_GET(sorted, NULL, sort, FW_FOREVER));
    fw_future_release(sorted);
    REQUIRE(fw_default_pool_destroy());

    bool agrees = memcmp(items, copy, sizeof items) == 0;
    printf("sorted %d numbers, %s qsort\n", COUNT, agrees ? "the same as" : "differently from");
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Sorting an array in parallel. C++ has fw::sort, which inlines its comparison. */
#ifndef FORKWISE_SORT_H
#define FORKWISE_SORT_H

#include <forkwise/options.h>

/* Negative if `left` goes before `right`. Zero and positive are alike, so a qsort comparison will
 * do. Both point into the array. Several threads may call it at once. */
typedef int fw_compare_function(void *context, const void *left, const void *right);

/* Sorts `count` elements of `size` bytes in place, in O(count log count) time for any input. Equal
 * elements may change places. It blocks until the array is sorted, even if asked to stop; any
 * thread may call it, and a short sort wakes nobody. If `compare` is inconsistent, the elements end
 * in some order. */
FW_API fw_status fw_sort(fw_pool *pool, void *base, size_t count, size_t size,
                         fw_compare_function *compare, void *context);

#endif

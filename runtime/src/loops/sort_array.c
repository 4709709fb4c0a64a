/* fw_sort: sorters for arrays of bytes, whose order a function gives. */
#include <forkwise/sort.h>

#include <forkwise/detail/sorter.h>

#include <string.h>

typedef struct array {
    char *base;
    size_t size;
    fw_compare_function *compare;
    void *context;
} array;

static inline bool less(void *an_array, size_t left, size_t right) {
    const array *self = an_array;
    return self->compare(self->context, self->base + left * self->size,
                         self->base + right * self->size) < 0;
}

/* Swaps whole steps of that many bytes, and returns how far they reach. */
FW_ALWAYS_INLINE size_t swap_steps(char *first, char *second, size_t at, size_t size, size_t step) {
    for (; size - at >= step; at += step) {
        char one[FW_LARGEST_LIGHT_ELEMENT], other[FW_LARGEST_LIGHT_ELEMENT];
        memcpy(one, first + at, step);
        memcpy(other, second + at, step);
        memcpy(first + at, other, step);
        memcpy(second + at, one, step);
    }
    return at;
}

static inline void swap(void *an_array, size_t first, size_t second) {
    const array *self = an_array;
    char *one = self->base + first * self->size, *other = self->base + second * self->size;
    size_t at = swap_steps(one, other, 0, self->size, 16);
    at = swap_steps(one, other, at, self->size, 8);
    at = swap_steps(one, other, at, self->size, 4);
    swap_steps(one, other, at, self->size, 1);
}

static inline void swap_if(void *an_array, size_t first, size_t second, bool swaps) {
    const array *self = an_array;
    fw_swap_bytes_if(self->base + first * self->size, self->base + second * self->size, self->size,
                     swaps);
}

/* A loop works on a copy, which stays in registers and has its size as a constant. */
FW_ALWAYS_INLINE fw_elements elements_of(const array *shared, array *copy, size_t light_size) {
    *copy = *shared;
    if (light_size) copy->size = light_size;
    return (fw_elements){copy, light_size > 0, less, swap, swap_if};
}

/* The sorter for light elements of that size, or with 0 for elements of any size. */
#define SORTER(size)                                                                              \
    static void swap_##size(void *all, size_t first, size_t second) {                             \
        swap(elements_of(all, &(array){}, size).range, first, second);                            \
    }                                                                                             \
    static void swap_many_##size(void *all, size_t first, size_t second, size_t count,            \
                                 bool mirrors) {                                                  \
        fw_elements_swap_many(elements_of(all, &(array){}, size), first, second, count, mirrors); \
    }                                                                                             \
    static size_t partition_##size(void *all, size_t begin, size_t end, const fw_pivot *pivot) {  \
        return fw_elements_partition(elements_of(all, &(array){}, size), begin, end, pivot);      \
    }                                                                                             \
    static void sort_short_##size(void *all, size_t begin, size_t count, bool in_order) {         \
        fw_elements_sort_short(elements_of(all, &(array){}, size), begin, count, in_order);       \
    }                                                                                             \
    static const fw_sorter sorter_##size =                                                        \
        {less,      swap_##size,      median,           swap_many_##size,                         \
         is_sorted, partition_##size, sort_short_##size}

static fw_median median(void *all, size_t first, size_t second, size_t third) {
    return fw_elements_median(elements_of(all, &(array){}, 0), first, second, third);
}

static bool is_sorted(void *all, size_t begin, size_t end) {
    return fw_elements_are_sorted(elements_of(all, &(array){}, 0), begin, end);
}

SORTER(0);
SORTER(4);
SORTER(8);
SORTER(16);

fw_status fw_sort(fw_pool *pool, void *base, size_t count, size_t size,
                  fw_compare_function *compare, void *context) {
    if (!compare || (!base && count > 0)) return FW_NULL_ARGUMENT;
    if (size == 0 || count > PTRDIFF_MAX / size) return FW_BAD_SIZE;
    const fw_sorter *sorter = size == 4    ? &sorter_4
                              : size == 8  ? &sorter_8
                              : size == 16 ? &sorter_16
                                           : &sorter_0;
    return fw_sort_with(pool, NULL, count, sorter, &(array){base, size, compare, context});
}

/* What the macros must accept, in the common part of C11 and C++17, on every scheduler. */
#include "parity.h"

#undef NDEBUG
#include <assert.h>
#include <string.h>

/* Each argument is a digit of the result, so none can be lost or swapped. */
FW_TASK(int, none) {
    return 9;
}
FW_TASK(int, one, (char, a)) {
    return a;
}
FW_TASK(int, two, (char, a), (double, b)) {
    return FW_CALL(one, a) * 10 + (int)b;
}
FW_TASK(int, three, (char, a), (double, b), (short, c)) {
    return FW_CALL(two, a, b) * 10 + c;
}
FW_TASK(int, four, (char, a), (double, b), (short, c), (const char *, d)) {
    return FW_CALL(three, a, b, c) * 10 + (int)strlen(d);
}
FW_TASK(int, five, (char, a), (double, b), (short, c), (const char *, d), (long double, e)) {
    return FW_CALL(four, a, b, c, d) * 10 + (int)e;
}
FW_TASK(int, six, (int, a), (int, b), (int, c), (int, d), (int, e), (const int, f)) {
    return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f;
}
FW_TASK(int, seven, (int, a), (int, b), (int, c), (int, d), (int, e), (int, f), (int, g)) {
    return FW_CALL(six, a, b, c, d, e, f) * 10 + g;
}
FW_TASK(int, eight, (int, a), (int, b), (int, c), (int, d), (int, e), (int, f), (int, g),
        (int, h)) {
    return FW_CALL(seven, a, b, c, d, e, f, g) * 10 + h;
}

#define ASSERT_FORK_GIVES(expected, name, ...)       \
    do {                                             \
        FW_HANDLE(name) handle;                      \
        FW_FORK(handle, __VA_ARGS__);                \
        assert(FW_JOIN(handle, name) == (expected)); \
    } while (0)

FW_VOID_TASK(takes_zero_to_eight_arguments) {
    ASSERT_FORK_GIVES(9, none, none);
    ASSERT_FORK_GIVES(1, one, one, 1);
    ASSERT_FORK_GIVES(12, two, two, 1, 2);
    ASSERT_FORK_GIVES(123, three, three, 1, 2, 3);
    ASSERT_FORK_GIVES(1234, four, four, 1, 2, 3, "four");
    ASSERT_FORK_GIVES(12345, five, five, 1, 2, 3, "four", 5);
    ASSERT_FORK_GIVES(123456, six, six, 1, 2, 3, 4, 5, 6);
    ASSERT_FORK_GIVES(1234567, seven, seven, 1, 2, 3, 4, 5, 6, 7);
    ASSERT_FORK_GIVES(12345678, eight, eight, 1, 2, 3, 4, 5, 6, 7, 8);
}

typedef struct largest {
    unsigned char bytes[FW_MAX_TASK_BYTES];
} largest;

FW_TASK(largest, reversed, (largest, given)) {
    largest result;
    for (size_t i = 0; i < sizeof given; i++) result.bytes[i] = given.bytes[sizeof given - 1 - i];
    return result;
}

FW_VOID_TASK(copies_structs_up_to_the_limit) {
    largest value;
    for (size_t i = 0; i < sizeof value; i++) value.bytes[i] = (unsigned char)i;
    FW_HANDLE(reversed) handle;
    FW_FORK(handle, reversed, value);
    memset(&value, 0, sizeof value);
    value = FW_JOIN(handle, reversed);
    for (size_t i = 0; i < sizeof value; i++) assert(value.bytes[i] == sizeof value - 1 - i);
}

typedef int triple[3];
typedef int unary(int);
typedef float quad __attribute__((vector_size(16)));

static int negated(int value) {
    return -value;
}

FW_TASK(quad, scaled, (triple, factors), (unary, adjust), (const char *__restrict, text),
        (quad, lanes)) {
    factors[0] = (int)strlen(text);
    return lanes * (float)adjust(factors[2]);
}

FW_VOID_TASK(passes_arrays_and_functions_as_a_call_does) {
    triple factors = {0, 0, -3};
    quad lanes = {1, 2, 3, 4};
    FW_HANDLE(scaled) handle;
    FW_FORK(handle, scaled, factors, negated, "four", lanes);
    lanes = FW_JOIN(handle, scaled);
    assert(factors[0] == 4 && (int)lanes[0] == 3 && (int)lanes[3] == 12);
}

#ifdef __cplusplus
#include "classes.hpp"
#else
FW_VOID_TASK(takes_classes) {}
#endif

static int counted(int *evaluations) {
    return ++*evaluations;
}

FW_VOID_TASK(evaluates_once) {
    int count = 0, target = 0;
    FW_HANDLE(set) handles[2], *next = handles;
    FW_FORK(*next++, set, &target, counted(&count));
    assert(next == handles + 1);
    FW_JOIN(*--next, set);
    assert(next == handles && target == 1);
    FW_CALL(set, &target, counted(&count));
    assert(count == 2 && target == 2);
}

static void evaluates_once_from_outside(fw_pool *pool) {
    fw_pool *pools[] = {pool, pool}, **next_pool = pools;
    int count = 0, results[2] = {0, 0}, *next_result = results;
    fw_future *futures[1], **next_future = futures;
    fw_status ran = FW_RUN(*next_pool++, next_result++, one, (char)counted(&count));
    fw_status submitted = FW_SUBMIT(*next_pool++, next_future++, one, (char)counted(&count));
    fw_status got = FW_GET(*--next_future, next_result++, one, FW_FOREVER);
    assert(ran == FW_OK && submitted == FW_OK && got == FW_OK);
    assert(next_pool == pools + 2 && next_result == results + 2 && next_future == futures);
    assert(count == 2 && results[0] == 1 && results[1] == 2);
    fw_future_release(futures[0]);
}

FW_DEFINE_TASK(bool, is_even, (unsigned, n)) {
    if (n == 0) return true;
    FW_HANDLE(is_odd) handle;
    FW_FORK(handle, is_odd, n - 1);
    return FW_JOIN(handle, is_odd);
}

/* Deeper than a recursion is unrolled. Each call changes its own copy of the struct. */
FW_TASK(short, leaves, (largest, depth)) {
    if (depth.bytes[0]-- == 0) return -1;
    FW_HANDLE(leaves) left;
    FW_FORK(left, leaves, depth);
    int right = FW_CALL(leaves, depth);
    return (short)(FW_JOIN(left, leaves) + right);
}

/* Often enough for the adaptive scheduler to enter the plain copies. */
FW_VOID_TASK(all) {
    for (unsigned round = 0; round < 100; round++) {
        FW_HANDLE(takes_zero_to_eight_arguments) arities;
        FW_HANDLE(copies_structs_up_to_the_limit) structs;
        FW_HANDLE(evaluates_once) evaluations;
        FW_FORK(arities, takes_zero_to_eight_arguments);
        FW_FORK(structs, copies_structs_up_to_the_limit);
        FW_FORK(evaluations, evaluates_once);
        FW_CALL(passes_arrays_and_functions_as_a_call_does);
        FW_CALL(takes_classes);
        largest depth = {{7}};
        assert(FW_CALL(leaves, depth) == -128 && depth.bytes[0] == 7);
        assert(FW_CALL(is_even, round) == (round % 2 == 0));
        FW_JOIN_ALL();
    }
}

int main(void) {
    for (int number = 1; fw_scheduler_name((fw_scheduler)number); number++) {
        fw_pool_options options = fw_fixed_preset(2);
        options.scheduler = (fw_scheduler)number;
        fw_pool *pool;
        if (fw_pool_create(&pool, &options) != FW_OK || FW_RUN(pool, NULL, all) != FW_OK) return 1;
        evaluates_once_from_outside(pool);
        fw_pool_destroy(pool);
    }
    return 0;
}

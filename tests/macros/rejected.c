/* What the macros must refuse. The file compiles as it is. With any one case defined it must not,
 * and the error must match the comment beside the case. */
#include <forkwise.h>

typedef struct too_large {
    char bytes[FW_MAX_TASK_BYTES + 1];
} too_large;

typedef struct largest {
    char bytes[FW_MAX_TASK_BYTES];
} largest;

typedef struct overaligned {
    FW_ALIGNED(2 * FW_TASK_ALIGNMENT) char byte;
} overaligned;

#ifdef LARGE_ARGUMENT /* must fit */
FW_DECLARE_VOID_TASK(task, (too_large, value));
#endif
#ifdef LARGE_TOGETHER /* must fit */
FW_DECLARE_VOID_TASK(task, (largest, value), (char, more));
#endif
#ifdef LARGE_RESULT /* must fit */
FW_DECLARE_TASK(too_large, task);
#endif
#ifdef OVERALIGNED_ARGUMENT /* must fit */
FW_DECLARE_VOID_TASK(task, (overaligned, value));
#endif

#ifdef CXX_NOT_COPYABLE /* trivially copyable */
struct owner {
    ~owner();
};
FW_DECLARE_VOID_TASK(task, (owner, value));
#endif

FW_DECLARE_TASK(long, first, (int *, numbers));
FW_DECLARE_TASK(long, second, (int, number));

FW_VOID_TASK(inside, (int *, numbers), (long *, longs), (const int *, constants),
             (unsigned *, naturals)) {
    (void)longs, (void)constants, (void)naturals;
    FW_HANDLE(first) handle;
    FW_FORK(handle, first, numbers);
#ifdef FORK_OTHER_POINTER /* incompatible pointer|cannot convert|no matching */
    FW_FORK(handle, first, longs);
#endif
#ifdef FORK_DROPS_CONST /* discards|invalid conversion|no matching */
    FW_FORK(handle, first, constants);
#endif
#ifdef FORK_OTHER_SIGN /* sign|invalid conversion|no matching */
    FW_FORK(handle, first, naturals);
#endif
#ifdef FORK_INTEGER_FOR_POINTER /* integer|invalid conversion|no matching */
    FW_FORK(handle, first, *longs);
#endif
#ifdef FORK_TOO_FEW /* too few|cannot convert|no matching */
    FW_FORK(handle, first);
#endif
#ifdef FORK_OTHER_HANDLE /* incompatible pointer|cannot convert|no matching */
    FW_FORK(handle, second, 1);
#endif
#ifdef CALL_POINTER_FOR_INTEGER /* integer|invalid conversion|no matching */
    FW_CALL(second, numbers);
#endif
#ifdef JOIN_OTHER_TASK /* incompatible pointer|cannot convert|no matching */
    FW_JOIN(handle, second);
#endif
    FW_JOIN(handle, first);
}

fw_status outside(fw_pool *pool, fw_future *future, int *numbers, long *result);
fw_status outside(fw_pool *pool, fw_future *future, int *numbers, long *result) {
#ifdef RUN_OTHER_POINTER /* incompatible pointer|cannot convert|no matching */
    FW_RUN(pool, result, first, result);
#endif
#ifdef RUN_OTHER_RESULT /* incompatible pointer|cannot convert|no matching */
    FW_RUN(pool, numbers, first, numbers);
#endif
#ifdef SUBMIT_OTHER_POINTER /* incompatible pointer|cannot convert|no matching */
    FW_SUBMIT(pool, NULL, first, result);
#endif
#ifdef GET_OTHER_RESULT /* incompatible pointer|cannot convert|no matching */
    FW_GET(future, numbers, first, FW_FOREVER);
#endif
#ifdef CALL_OUTSIDE_A_TASK /* fw_frame_ */
    FW_CALL(first, numbers);
#endif
    return future ? FW_GET(future, result, first, FW_FOREVER)
                  : FW_RUN(pool, result, first, numbers);
}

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

/* A type that a task cannot have gets one error, however much the task is used. */
#define USE(result, parameter, variable)              \
    FW_TASK(result, task, (parameter, value)) {       \
        FW_HANDLE(task) handle;                       \
        FW_FORK(handle, task, variable());            \
        (void)value, (void)FW_CALL(task, variable()); \
        return FW_JOIN(handle, task);                 \
    }                                                 \
    fw_status use(fw_pool *pool) {                    \
        return FW_RUN(pool, NULL, task, variable());  \
    }

int number(void);

#ifdef TYPE_LARGE_ARGUMENT /* must fit */
too_large large(void);
USE(int, too_large, large)
#endif
#ifdef TYPE_LARGE_TOGETHER /* must fit */
FW_DECLARE_VOID_TASK(task, (largest, value), (char, more));
#endif
#ifdef TYPE_LARGE_RESULT /* must fit */
USE(too_large, int, number)
#endif
#ifdef TYPE_OVERALIGNED /* aligned to at most 16 */
overaligned wide(void);
USE(overaligned, overaligned, wide)
#endif
#ifdef TYPE_OVERALIGNED_RESULT /* aligned to at most 16 */
USE(overaligned, int, number)
#endif

#ifdef __cplusplus
struct owner {
    owner(owner &&);
    ~owner();
};
owner owned();

struct never_empty {
    explicit never_empty(int);
};
#endif

#ifdef CXX_TYPE_REFERENCE /* a reference */
USE(int, const int &, number)
#endif
#ifdef CXX_TYPE_RVALUE_REFERENCE /* a reference */
USE(int, owner &&, owned)
#endif
#ifdef CXX_TYPE_REFERENCE_RESULT /* a reference */
USE(int &, int, number)
#endif
#ifdef CXX_TYPE_NOT_COPYABLE /* trivially copyable */
USE(int, owner, owned)
#endif
#ifdef CXX_TYPE_NOT_COPYABLE_RESULT /* trivially copyable */
USE(owner, int, number)
#endif
#ifdef CXX_TYPE_NO_DEFAULT_RESULT /* default constructible */
USE(never_empty, int, number)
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

/* Fork/join tasks.
 *
 *     FW_TASK(long, fib, (int, n)) {
 *         if (n < 2) return n;
 *         FW_HANDLE(fib) left;
 *         FW_FORK(left, fib, n - 1);
 *         long right = FW_CALL(fib, n - 2);
 *         return FW_JOIN(left, fib) + right;
 *     }
 *
 * A fork permits parallelism and promises neither concurrency nor order: a program must be correct
 * when each fork runs at once as a call. No longjmp may leave a task, and an exception that does
 * ends the program. Define FW_CHECKED before including this header to have misused handles
 * reported. */
#ifndef FORKWISE_TASK_H
#define FORKWISE_TASK_H

#include <forkwise/detail/generate.h>
#include <forkwise/options.h>
#include <forkwise/stop.h>

/* FW_TASK(result type, name, 0 to 8 (type, name) pairs) { body } defines a file-local task. The
 * arguments together, and the result, take at most FW_MAX_TASK_BYTES and are copied as bytes. */
#define FW_TASK(type, ...) \
    FW_CHECK_FORM_(FW_VALUE_, __VA_ARGS__) FW_READ_(FW_LOCAL_TASK_, FW_VALUE_, type, __VA_ARGS__)
#define FW_VOID_TASK(...) \
    FW_CHECK_FORM_(FW_VOID_, __VA_ARGS__) FW_READ_(FW_LOCAL_TASK_, FW_VOID_, void, __VA_ARGS__)

/* For headers and mutual recursion: declare with a semicolon, then define once with a body. */
#define FW_DECLARE_TASK(type, ...) \
    FW_CHECK_FORM_(FW_VALUE_, __VA_ARGS__) FW_READ_(FW_DECLARED_TASK_, FW_VALUE_, type, __VA_ARGS__)
#define FW_DECLARE_VOID_TASK(...) \
    FW_CHECK_FORM_(FW_VOID_, __VA_ARGS__) FW_READ_(FW_DECLARED_TASK_, FW_VOID_, void, __VA_ARGS__)
#define FW_DEFINE_TASK(type, ...) \
    FW_CHECK_FORM_(FW_VALUE_, __VA_ARGS__) FW_READ_(FW_DEFINED_TASK_, FW_VALUE_, type, __VA_ARGS__)
#define FW_DEFINE_VOID_TASK(...) \
    FW_CHECK_FORM_(FW_VOID_, __VA_ARGS__) FW_READ_(FW_DEFINED_TASK_, FW_VOID_, void, __VA_ARGS__)

/* The type of a handle. Each is joined exactly once, by the task that forked it, in any order. It
 * may be copied or moved until then. Forks that are left when a task returns are joined then, but
 * after the end of its local variables. */
#define FW_HANDLE(name) name##_fw_handle

/* FW_FORK(handle, name, arguments...), in a task. Never blocks and never fails. Writes before it
 * are visible to the forked task. */
#define FW_FORK(handle, ...) FW_FORK_(handle, __VA_ARGS__, fw_frame_, fw_plain_)
#define FW_FORK_(handle, name, ...) FW_STRICTLY_(name##_fw_fork(&(handle), __VA_ARGS__))

/* FW_CALL(name, arguments...), in a task: an ordinary call. */
#define FW_CALL(...) FW_CALL_(__VA_ARGS__, fw_frame_, fw_plain_)
#define FW_CALL_(name, ...) FW_STRICTLY_(name##_fw_call(__VA_ARGS__))

/* The forked task's result; its writes are then visible. While it waits, a join runs only this
 * task's own forks and their descendants. */
#define FW_JOIN(handle, name) FW_STRICTLY_(name##_fw_join(&(handle), fw_frame_, fw_plain_))

/* Joins every handle that this task has not joined yet, and drops the results. */
#define FW_JOIN_ALL() \
    (FW_IF_CHECKED_(fw_ledger_join_all(fw_frame_->ledger), ) fw_join_frame(fw_frame_))

/* fw_status FW_RUN(pool, &result, name, arguments...) runs a task on the pool and waits for it.
 * Any thread, a worker included. The result pointer may be NULL. */
#define FW_RUN(pool, result, ...) FW_RUN_(pool, NULL, result, __VA_ARGS__, &fw_root_)

/* As FW_RUN; once `stop` is requested, fw_stop_requested() is true in all of the run's tasks. */
#define FW_RUN_STOPPABLE(pool, stop, result, ...) \
    FW_RUN_(pool, stop, result, __VA_ARGS__, &fw_root_)

#define FW_RUN_(pool, stop, result, name, ...)                                \
    FW_STRICTLY_(fw_record fw_root_; name##_fw_pack(__VA_ARGS__);             \
                 fw_status fw_status_ = fw_run_record(pool, stop, &fw_root_); \
                 if (fw_status_ == FW_OK) name##_fw_unpack(result, &fw_root_); fw_status_)

FW_API fw_status fw_run_record(fw_pool *pool, fw_stop *stop, fw_record *root);

#endif

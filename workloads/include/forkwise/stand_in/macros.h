/* Replaces the task macros, so that a workload's source runs without a forkwise pool. The stand-in
 * that includes this says first what a fork, a join and a run are:
 *
 *   fw_scope                      state that a task keeps across its forks; starts as FW_NEW_SCOPE
 *   FW_HANDLE_FIELDS(name)        what a handle holds beside the result
 *   FW_HELPERS(name, call)        any functions that a fork needs
 *   FW_ON_FORK(name, call, ...)   statements that arrange for `call` to run
 *   FW_ON_JOIN, FW_ON_JOIN_ALL    statements that wait for it
 *   FW_ON_LEAVE                   statements that wait for forks that a task forgot
 *   FW_ON_RUN(call)               statements that run a root
 *
 * They see fw_handle_ and fw_scope_; `call` leaves its result in the handle. */
#ifndef FORKWISE_STAND_IN_MACROS_H
#define FORKWISE_STAND_IN_MACROS_H

#include <forkwise.h>

#ifndef FW_HELPERS
#define FW_HELPERS(name, call)
#endif
#ifndef FW_ON_RUN
#define FW_ON_RUN(call) call;
#endif

#ifndef FW_ON_LEAVE
#define FW_ON_LEAVE (void)0
#endif

FW_ALWAYS_INLINE void fw_leave_scope(fw_scope *fw_scope_) {
    (void)fw_scope_;
    FW_ON_LEAVE;
}

#define FW_HELD_RESULT(type) type
#define FW_HELD_NOTHING(type) char
#define FW_KEEP_RESULT fw_handle_->value =
#define FW_KEEP_NOTHING
#define FW_GIVE_RESULT(value) return value
#define FW_GIVE_NOTHING(value) (void)(value)
#define FW_PASS_RESULT return
#define FW_PASS_NOTHING

/* The lists of parameters end in a comma, which an unused int follows. */
#define FW_STAND_IN_DECLARE(linkage, KIND, type, name, ...)                                 \
    typedef struct {                                                                        \
        FW_FIELDS_(__VA_ARGS__)                                                             \
    } name##_fw_args;                                                                       \
    typedef struct {                                                                        \
        FW_HANDLE_FIELDS(name) FW_HELD_##KIND(type) value;                                  \
    } name##_fw_handle;                                                                     \
    linkage type name##_fw_call(FW_PARAMETERS_(__VA_ARGS__) int);                           \
    FW_HELPERS(name, FW_KEEP_##KIND name##_fw_call(FW_LOADS_(__VA_ARGS__) 0))               \
    FW_ALWAYS_INLINE void name##_fw_fork(name##_fw_handle *fw_handle_,                      \
                                         FW_PARAMETERS_(__VA_ARGS__) fw_scope *fw_scope_) { \
        (void)fw_handle_, (void)fw_scope_;                                                  \
        FW_ON_FORK(name, FW_KEEP_##KIND name##_fw_call(FW_ARGUMENTS_(__VA_ARGS__) 0),       \
                   FW_ARGUMENTS_(__VA_ARGS__))                                              \
    }                                                                                       \
    FW_ALWAYS_INLINE type name##_fw_join(const name##_fw_handle *fw_handle_,                \
                                         fw_scope *fw_scope_) {                             \
        (void)fw_scope_;                                                                    \
        FW_ON_JOIN;                                                                         \
        FW_GIVE_##KIND(fw_handle_->value);                                                  \
    }                                                                                       \
    FW_ALWAYS_INLINE void name##_fw_run(FW_HELD_##KIND(type) * fw_result_,                  \
                                        FW_PARAMETERS_(__VA_ARGS__) int fw_end_) {          \
        name##_fw_handle fw_root_, *fw_handle_ = &fw_root_;                                 \
        __builtin_memset(&fw_root_.value, 0, sizeof fw_root_.value);                        \
        FW_ON_RUN(FW_KEEP_##KIND name##_fw_call(FW_ARGUMENTS_(__VA_ARGS__) fw_end_))        \
        if (fw_result_) *fw_result_ = fw_handle_->value;                                    \
    }

#define FW_STAND_IN_BODY(type, name, ...)                                                \
    FW_ALWAYS_INLINE type name##_fw_body(FW_PARAMETERS_(__VA_ARGS__) fw_scope *fw_scope_ \
                                         __attribute__((unused)))

#define FW_STAND_IN_DEFINE(linkage, KIND, type, name, ...)                                         \
    FW_STAND_IN_BODY(type, name, __VA_ARGS__);                                                     \
    linkage type name##_fw_call(FW_PARAMETERS_(__VA_ARGS__) int fw_end_ __attribute__((unused))) { \
        fw_scope fw_scope_ __attribute__((cleanup(fw_leave_scope))) = FW_NEW_SCOPE;                \
        FW_PASS_##KIND name##_fw_body(FW_ARGUMENTS_(__VA_ARGS__) & fw_scope_);                     \
    }                                                                                              \
    FW_STAND_IN_BODY(type, name, __VA_ARGS__)

/* These expand the name before it is pasted. */
#define FW_STAND_IN_APPLY(macro, ...) macro(__VA_ARGS__)
#define FW_STAND_IN(STEP, linkage, KIND, type, ...) \
    FW_STAND_IN_APPLY(FW_STAND_IN_##STEP, linkage, KIND, type, FW_NAME_(__VA_ARGS__), __VA_ARGS__)
#define FW_STAND_IN_TASK(...)                                                \
    FW_STAND_IN(DECLARE, static inline __attribute__((unused)), __VA_ARGS__) \
    FW_STAND_IN(DEFINE, static inline, __VA_ARGS__)
#define FW_STAND_IN_INVOKE(suffix, before, name, ...) name##suffix(before, __VA_ARGS__)
#define FW_STAND_IN_CALL(name, ...) name##_fw_call(__VA_ARGS__)

#undef FW_TASK
#undef FW_VOID_TASK
#undef FW_DECLARE_TASK
#undef FW_DECLARE_VOID_TASK
#undef FW_DEFINE_TASK
#undef FW_DEFINE_VOID_TASK
#undef FW_HANDLE
#undef FW_FORK
#undef FW_CALL
#undef FW_JOIN
#undef FW_JOIN_ALL
#undef FW_RUN

#define FW_TASK(type, ...) FW_STAND_IN_TASK(RESULT, type, __VA_ARGS__)
#define FW_VOID_TASK(...) FW_STAND_IN_TASK(NOTHING, void, __VA_ARGS__)
#define FW_DECLARE_TASK(type, ...) \
    FW_STAND_IN(DECLARE, extern, RESULT, type, __VA_ARGS__) struct fw_pool
#define FW_DECLARE_VOID_TASK(...) \
    FW_STAND_IN(DECLARE, extern, NOTHING, void, __VA_ARGS__) struct fw_pool
#define FW_DEFINE_TASK(type, ...) FW_STAND_IN(DEFINE, , RESULT, type, __VA_ARGS__)
#define FW_DEFINE_VOID_TASK(...) FW_STAND_IN(DEFINE, , NOTHING, void, __VA_ARGS__)
#define FW_HANDLE(name) name##_fw_handle
#define FW_FORK(handle, ...) FW_STAND_IN_INVOKE(_fw_fork, &(handle), __VA_ARGS__, fw_scope_)
#define FW_CALL(...) FW_STAND_IN_CALL(__VA_ARGS__, 0)
#define FW_JOIN(handle, name) name##_fw_join(&(handle), fw_scope_)
#define FW_JOIN_ALL()   \
    __extension__({     \
        FW_ON_JOIN_ALL; \
        (void)0;        \
    })
#define FW_RUN(pool, result, ...)                            \
    __extension__({                                          \
        (void)(pool);                                        \
        FW_STAND_IN_INVOKE(_fw_run, result, __VA_ARGS__, 0); \
        FW_OK;                                               \
    })

#endif

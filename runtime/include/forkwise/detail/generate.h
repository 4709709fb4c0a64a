/* The code that stands behind a task. Its body is compiled twice: the recording copy, whose forks
 * can be stolen, and the plain copy, whose forks are calls and which FW_ADAPTIVE enters.
 * KIND is FW_VALUE_ or FW_VOID_; the variable arguments are the task's name and its pairs. */
#ifndef FORKWISE_DETAIL_GENERATE_H
#define FORKWISE_DETAIL_GENERATE_H

#include <forkwise/detail/compilers.h>
#include <forkwise/detail/fork.h>
#include <forkwise/detail/ledger.h>
#include <forkwise/detail/pairs.h>
#include <forkwise/detail/signature.h>
#include <forkwise/detail/type_checks.h>

/* --- What differs between a task with a result and one without --- */

#define FW_RESULT_TYPES_FW_VALUE_(type, name)                         \
    typedef FW_RESULT_TYPE_(type) name##_fw_result, name##_fw_stored; \
    typedef FW_TARGET_TYPE_(type) name##_fw_target;                   \
    enum { name##_fw_result_size = sizeof(name##_fw_stored) };
#define FW_RESULT_TYPES_FW_VOID_(type, name)         \
    typedef void name##_fw_result, name##_fw_target; \
    typedef char name##_fw_stored;                   \
    enum { name##_fw_result_size = 0 };
#define FW_FAULTS_FW_VALUE_(type) FW_FAULTS_OF_RESULT_(type)
#define FW_FAULTS_FW_VOID_(type) 0
#define FW_ASSIGN_FW_VALUE_(target, value) ((target) = (value))
#define FW_ASSIGN_FW_VOID_(target, value) (value)
#define FW_RETURN_FW_VALUE_(value) return value
#define FW_RETURN_FW_VOID_(value) \
    do {                          \
        (void)(value);            \
        return;                   \
    } while (0)

/* --- Declaring a task --- */

#define FW_OUT_OF_LINE_ static __attribute__((noinline, unused))
#define FW_ARGS_OF_(name, record) ((const name##_fw_args *)(const void *)(record)->payload)
#define FW_RESULT_OF_(name, record) (((name##_fw_box *)(void *)(record)->payload)->value)

/* A call to one of the task's copies. The choice is made at compile time. Under gcc there is no
 * next level, but a call that is direct from the start keeps it from splitting off a wide task's
 * test for a leaf, which makes the plain copy up to twice as slow. */
#define FW_CALL_COPY_(name, copy, ...)                                                      \
    FW_IF_UNROLLED_(                                                                        \
        (fw_frame_->next_level && fw_frame_->task == name##_fw_thunk                        \
             ? ((name##copy##_level *)fw_frame_->next_level)(__VA_ARGS__, fw_frame_->forks) \
             : name##copy(__VA_ARGS__)),                                                    \
        (fw_frame_->next_level ? (__typeof__(&name##copy))fw_frame_->next_level             \
                               : name##copy)(__VA_ARGS__))

#define FW_TYPES_(KIND, type, name, ...)                                                      \
    FW_RESULT_TYPES_##KIND(type, name) typedef struct __attribute__((may_alias)) {            \
        FW_FIELDS_(__VA_ARGS__)                                                               \
    } name##_fw_args;                                                                         \
    typedef struct __attribute__((may_alias)) {                                               \
        name##_fw_stored value;                                                               \
    } name##_fw_box;                                                                          \
    typedef struct {                                                                          \
        fw_record *record;                                                                    \
        name##_fw_stored value; /* if the fork was a call */                                  \
        FW_IF_CHECKED_(fw_ticket ticket;)                                                     \
    } name##_fw_handle;                                                                       \
    FW_COPIES_AS_BYTES_(name,                                                                 \
                        FW_FAULTS_##KIND(type) FW_EACH_(FW_FAULTS_OF_ARGUMENT_, __VA_ARGS__)) \
    FW_FITS_(name##_fw_args, name##_fw_box)

#define FW_PROTOTYPE_(linkage, name, copy, type, ...)                                             \
    linkage name##_fw_result name##copy(FW_PARAMETERS_(__VA_ARGS__) type) FW_NOEXCEPT;            \
    FW_IF_UNROLLED_(typedef name##_fw_result name##copy##_level(FW_PARAMETERS_(__VA_ARGS__) type, \
                                                                unsigned) FW_NOEXCEPT;            \
                    , )

#define FW_PROTOTYPES_(linkage, name, ...)                                \
    FW_PROTOTYPE_(linkage, name, _fw_recording, fw_record *, __VA_ARGS__) \
    FW_PROTOTYPE_(linkage, name, _fw_plain, uint64_t, __VA_ARGS__)        \
    linkage void name##_fw_thunk(fw_record *fw_record_, fw_record *fw_top_) FW_NOEXCEPT;

/* Pack and unpack serve the record that FW_RUN or FW_SUBMIT hands to the library. */
#define FW_PACKING_(name, ...)                                                                    \
    FW_ALWAYS_INLINE void name##_fw_store(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_) {    \
        typedef __attribute__((unused)) name##_fw_args fw_layout_;                                \
        (void)fw_record_;                                                                         \
        FW_STORES_(__VA_ARGS__)                                                                   \
    }                                                                                             \
    FW_ALWAYS_INLINE void name##_fw_pack(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_) {     \
        name##_fw_store(FW_ARGUMENTS_(__VA_ARGS__) fw_record_);                                   \
        fw_record_->task = (uintptr_t)name##_fw_thunk;                                            \
    }                                                                                             \
    FW_ALWAYS_INLINE void name##_fw_unpack(name##_fw_target *fw_result_, fw_record *fw_record_) { \
        if (fw_result_)                                                                           \
            __builtin_memcpy((void *)fw_result_, fw_record_->payload, name##_fw_result_size);     \
    }

/* A late call or fork leads from the plain copy back to the recording one. */
#define FW_CALLING_(KIND, name, ...)                                                            \
    FW_OUT_OF_LINE_ name##_fw_result name##_fw_call_late(FW_PARAMETERS_(__VA_ARGS__)            \
                                                             uint64_t fw_depth_) {              \
        FW_RETURN_##KIND(                                                                       \
            name##_fw_recording(FW_ARGUMENTS_(__VA_ARGS__) fw_leave_plain(fw_depth_)));         \
    }                                                                                           \
    FW_ALWAYS_INLINE name##_fw_result name##_fw_call(                                           \
        FW_PARAMETERS_(__VA_ARGS__) fw_frame *fw_frame_, bool fw_plain_) {                      \
        if (!fw_plain_)                                                                         \
            FW_RETURN_##KIND(                                                                   \
                FW_CALL_COPY_(name, _fw_recording, FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->top)); \
        if (FW_UNLIKELY(fw_frame_->is_wanted))                                                  \
            FW_RETURN_##KIND(name##_fw_call_late(FW_ARGUMENTS_(__VA_ARGS__) 0));                \
        FW_RETURN_##KIND(                                                                       \
            FW_CALL_COPY_(name, _fw_plain, FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->depth));       \
    }

#define FW_RECORDING_(name, ...)                                                              \
    FW_ALWAYS_INLINE void name##_fw_record(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_, \
                                           name##_fw_handle *fw_handle_) {                    \
        name##_fw_store(FW_ARGUMENTS_(__VA_ARGS__) fw_record_);                               \
        fw_record *fw_stand_in_ = fw_publish(fw_record_, name##_fw_thunk);                    \
        if (FW_UNLIKELY(fw_stand_in_)) fw_handle_->value = FW_RESULT_OF_(name, fw_record_);   \
        fw_handle_->record = fw_stand_in_ ? fw_stand_in_ : fw_record_;                        \
    }                                                                                         \
    FW_OUT_OF_LINE_ name##_fw_handle name##_fw_fork_late(FW_PARAMETERS_(__VA_ARGS__)          \
                                                             uint64_t fw_depth_) {            \
        name##_fw_handle fw_handle_;                                                          \
        __builtin_memset((void *)&fw_handle_, 0, sizeof fw_handle_);                          \
        name##_fw_record(FW_ARGUMENTS_(__VA_ARGS__) fw_leave_plain(fw_depth_), &fw_handle_);  \
        return fw_handle_;                                                                    \
    }

/* A plain fork that meets its guard records, so that a loop's remaining forks spread. A first fork
 * outside any loop only calls the recording copy: then a task with one fork never holds a record,
 * its join compiles to nothing, and the compiler optimises it as the serial code that it is. */
#define FW_FORKING_(KIND, name, ...)                                                          \
    FW_ALWAYS_INLINE void name##_fw_fork(name##_fw_handle *fw_handle_,                        \
                                         FW_PARAMETERS_(__VA_ARGS__) fw_frame *fw_frame_,     \
                                         bool fw_plain_) {                                    \
        bool fw_first_ = fw_count_fork(fw_frame_);                                            \
        uint64_t fw_depth_ = fw_frame_->depth;                                                \
        if (!fw_plain_) {                                                                     \
            name##_fw_record(FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->top, fw_handle_);          \
            fw_frame_->top = fw_handle_->record + 1;                                          \
            if (fw_first_) fw_frame_->base = fw_handle_->record;                              \
        } else if (FW_LIKELY(fw_depth_ < fw_load(&fw_this_guards.depth_limit, FW_RELAXED))) { \
            fw_handle_->record = NULL;                                                        \
            FW_ASSIGN_##KIND(                                                                 \
                fw_handle_->value,                                                            \
                FW_CALL_COPY_(name, _fw_plain, FW_ARGUMENTS_(__VA_ARGS__) fw_depth_ + 1));    \
        } else if (fw_first_) {                                                               \
            fw_frame_->is_wanted = true;                                                      \
            fw_handle_->record = NULL;                                                        \
            FW_ASSIGN_##KIND(fw_handle_->value,                                               \
                             name##_fw_call_late(FW_ARGUMENTS_(__VA_ARGS__) fw_depth_));      \
        } else {                                                                              \
            fw_frame_->is_wanted = true;                                                      \
            *fw_handle_ = name##_fw_fork_late(FW_ARGUMENTS_(__VA_ARGS__) fw_depth_);          \
            if (!fw_frame_->base) fw_frame_->base = fw_handle_->record;                       \
        }                                                                                     \
        FW_IF_CHECKED_(fw_handle_->ticket = fw_ledger_fork(&fw_frame_->ledger);)              \
    }

#define FW_JOINING_(KIND, name, ...)                                                            \
    FW_ALWAYS_INLINE name##_fw_result name##_fw_join(const name##_fw_handle *fw_handle_,        \
                                                     fw_frame *fw_frame_, bool fw_plain_) {     \
        FW_IF_CHECKED_(fw_ledger_join(fw_frame_->ledger, fw_handle_->ticket, #name);)           \
        fw_record *fw_record_ = fw_handle_->record;                                             \
        fw_frame_->unjoined--;                                                                  \
        if (fw_plain_) {                                                                        \
            fw_record *fw_base_ = fw_frame_->base;                                              \
            fw_after_plain_join(fw_frame_);                                                     \
            if (FW_UNLIKELY(fw_base_ && fw_record_) &&                                          \
                fw_join_late(fw_record_, fw_base_) == FW_IN_RECORD)                             \
                FW_RETURN_##KIND(FW_RESULT_OF_(name, fw_record_));                              \
            FW_RETURN_##KIND(fw_handle_->value);                                                \
        }                                                                                       \
        fw_join_outcome fw_outcome_ = fw_join_record(fw_frame_, &fw_record_);                   \
        const name##_fw_args *fw_args_ __attribute__((unused)) = FW_ARGS_OF_(name, fw_record_); \
        if (FW_LIKELY(fw_outcome_ == FW_CALL_IT))                                               \
            FW_RETURN_##KIND(                                                                   \
                FW_CALL_COPY_(name, _fw_recording, FW_LOADS_(__VA_ARGS__) fw_frame_->top));     \
        if (fw_outcome_ == FW_IN_RECORD) FW_RETURN_##KIND(FW_RESULT_OF_(name, fw_record_));     \
        FW_READ_VALUE_(name##_fw_stored, fw_handle_);                                           \
        FW_RETURN_##KIND(fw_value_);                                                            \
    }

#define FW_DECLARE_(linkage, KIND, type, name, ...) \
    FW_TYPES_(KIND, type, name, __VA_ARGS__)        \
    FW_PROTOTYPES_(linkage, name, __VA_ARGS__)      \
    FW_PACKING_(name, __VA_ARGS__)                  \
    FW_CALLING_(KIND, name, __VA_ARGS__)            \
    FW_RECORDING_(name, __VA_ARGS__)                \
    FW_FORKING_(KIND, name, __VA_ARGS__)            \
    FW_TRUSTING_HANDLES_(FW_JOINING_(KIND, name, __VA_ARGS__))

/* --- Defining a task --- */

#define FW_BODY_(type, name, ...)                                                                \
    FW_ALWAYS_INLINE type name##_fw_body(FW_OWN_PARAMETERS_(__VA_ARGS__) __attribute__((unused)) \
                                         fw_frame *fw_frame_,                                    \
                                         __attribute__((unused)) bool fw_plain_)

#define FW_RUN_BODY_(KIND, name, top, depth, plain, next, ...)                                 \
    fw_frame fw_frame_ = {top, top, depth, name##_fw_thunk, next, NULL, 0, 0, false, NULL};    \
    name##_fw_box fw_result_;                                                                  \
    FW_ASSIGN_##KIND(fw_result_.value,                                                         \
                     name##_fw_body(FW_ARGUMENTS_(__VA_ARGS__) & fw_frame_, plain));           \
    FW_IF_CHECKED_(fw_ledger_close(fw_frame_.ledger, #name);)                                  \
    fw_leave_frame(&fw_frame_, top, plain);                                                    \
    if (!(plain) && __builtin_classify_type(fw_result_.value) != __builtin_classify_type(0.0)) \
        fw_keep_result_apart(&fw_frame_, &fw_result_, name##_fw_result_size);                  \
    FW_RETURN_##KIND(fw_result_.value)

/* A copy is an inner function, always inlined, and the outer one that callers see. */
#define FW_SIMPLE_COPY_(linkage, KIND, name, copy, type, last, top, depth, plain, ...)          \
    FW_ALWAYS_INLINE name##_fw_result name##copy##_inner(FW_PARAMETERS_(__VA_ARGS__) type last) \
        FW_NOEXCEPT {                                                                           \
        FW_RUN_BODY_(KIND, name, top, depth, plain, NULL, __VA_ARGS__);                         \
    }                                                                                           \
    linkage name##_fw_result name##copy(FW_PARAMETERS_(__VA_ARGS__) type last) FW_NOEXCEPT {    \
        FW_RETURN_##KIND(name##copy##_inner(FW_ARGUMENTS_(__VA_ARGS__) last));                  \
    }

/* An unrolled copy is a ring of four levels, each of which has the body and calls the next. Level 1
 * is always inlined, and the later ones if the compiler finds the body small. Their last argument
 * is a constant only where they are inlined and the caller forks in no loop. Elsewhere they just
 * call level 0, so that a large or wide task is not copied further. */
#define FW_LEVEL_(linkage, level, next, KIND, name, copy, type, last, top, depth, plain, ...) \
    linkage name##_fw_result name##copy##_##level(FW_PARAMETERS_(__VA_ARGS__) type last,      \
                                                  unsigned fw_callers_forks_) FW_NOEXCEPT {   \
        if ((level) > 1 && !__builtin_constant_p(fw_callers_forks_))                          \
            FW_RETURN_##KIND(name##copy##_0(FW_ARGUMENTS_(__VA_ARGS__) last, 0));             \
        FW_RUN_BODY_(KIND, name, top, depth, plain, (void (*)(void))name##copy##_##next,      \
                     __VA_ARGS__);                                                            \
    }

#define FW_UNROLLED_COPY_(linkage, KIND, name, copy, type, last, top, depth, plain, ...)     \
    static name##copy##_level name##copy##_0;                                                \
    FW_LEVEL_(FW_LOCAL_, 3, 0, KIND, name, copy, type, last, top, depth, plain, __VA_ARGS__) \
    FW_LEVEL_(FW_LOCAL_, 2, 3, KIND, name, copy, type, last, top, depth, plain, __VA_ARGS__) \
    FW_LEVEL_(FW_ALWAYS_INLINE, 1, 2, KIND, name, copy, type, last, top, depth, plain,       \
              __VA_ARGS__)                                                                   \
    FW_LEVEL_(static, 0, 1, KIND, name, copy, type, last, top, depth, plain, __VA_ARGS__)    \
    linkage name##_fw_result name##copy(FW_PARAMETERS_(__VA_ARGS__) type last) FW_NOEXCEPT { \
        FW_RETURN_##KIND(name##copy##_0(FW_ARGUMENTS_(__VA_ARGS__) last, 0));                \
    }

#define FW_COPY_(...) FW_IF_UNROLLED_(FW_UNROLLED_COPY_, FW_SIMPLE_COPY_)(__VA_ARGS__)

#define FW_THUNK_(linkage, KIND, name, ...)                                                     \
    linkage void name##_fw_thunk(fw_record *fw_record_, fw_record *fw_top_) FW_NOEXCEPT {       \
        const name##_fw_args *fw_args_ __attribute__((unused)) = FW_ARGS_OF_(name, fw_record_); \
        FW_ASSIGN_##KIND(                                                                       \
            FW_RESULT_OF_(name, fw_record_),                                                    \
            fw_top_ ? name##_fw_recording(FW_LOADS_(__VA_ARGS__) fw_top_)                       \
                    : name##_fw_plain(FW_LOADS_(__VA_ARGS__) fw_this_guards.entry_depth));      \
    }

#define FW_DEFINE_(linkage, KIND, type, name, ...)                                        \
    FW_COPY_(linkage, KIND, name, _fw_recording, fw_record *, fw_top_, fw_top_, 0, false, \
             __VA_ARGS__)                                                                 \
    FW_COPY_(linkage, KIND, name, _fw_plain, uint64_t, fw_depth_, NULL, fw_depth_, true,  \
             __VA_ARGS__)                                                                 \
    FW_THUNK_(linkage, KIND, name, __VA_ARGS__)

/* --- From a signature to that code --- */

#define FW_LOCAL_ static inline __attribute__((unused))

/* These expand their arguments, and so split a list of pairs, before anything is pasted. */
#define FW_READ_(step, KIND, type, ...) \
    FW_READ_NAMED_(step, KIND, type, FW_NAME_(__VA_ARGS__), __VA_ARGS__)
#define FW_READ_NAMED_(step, ...) step(__VA_ARGS__)
#define FW_GENERATE_(macro, ...) macro(__VA_ARGS__)

#define FW_SIGNATURE_(pair, name, prefix, ...) \
    prefix##0, name, name FW_NUMBERED_(pair, prefix, __VA_ARGS__)

#define FW_DECLARATION_(linkage, KIND, type, name, ...)          \
    FW_NAME_TYPES_(KIND, type, name##_fw_declared_, __VA_ARGS__) \
    FW_GENERATE_(FW_DECLARE_, linkage, KIND,                     \
                 FW_SIGNATURE_(FW_GENERATED_PAIR_, name, name##_fw_declared_, __VA_ARGS__))

/* Ends with the head of the user's body. */
#define FW_DEFINITION_(linkage, KIND, name, prefix, ...)                                    \
    FW_GENERATE_(FW_BODY_, FW_SIGNATURE_(FW_GENERATED_PAIR_, name, prefix, __VA_ARGS__));   \
    FW_GENERATE_(FW_DEFINE_, linkage, KIND,                                                 \
                 FW_SIGNATURE_(FW_GENERATED_PAIR_, name, name##_fw_declared_, __VA_ARGS__)) \
    FW_GENERATE_(FW_BODY_, FW_SIGNATURE_(FW_OWN_PAIR_, name, prefix, __VA_ARGS__))

#define FW_LOCAL_TASK_(KIND, type, name, ...)                 \
    FW_DECLARATION_(FW_LOCAL_, KIND, type, name, __VA_ARGS__) \
    FW_DEFINITION_(FW_LOCAL_, KIND, name, name##_fw_declared_, __VA_ARGS__)
#define FW_DECLARED_TASK_(...) FW_DECLARATION_(extern, __VA_ARGS__) struct fw_record
#define FW_DEFINED_TASK_(KIND, type, name, ...)                                      \
    FW_NAME_TYPES_(KIND, type, name##_fw_defined_, __VA_ARGS__)                      \
    FW_STATIC_ASSERT_(FW_SAME_TYPE_(name##_fw_declared_all, name##_fw_defined_all),  \
                      "a task's definition must have the types of its declaration"); \
    FW_DEFINITION_(, KIND, name, name##_fw_defined_, __VA_ARGS__)

#endif

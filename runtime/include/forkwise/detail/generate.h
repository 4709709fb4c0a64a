/* The code that stands behind a task. Its body is compiled twice: the recording copy, whose forks
 * can be stolen, and the plain copy, whose forks are calls and which only FW_ADAPTIVE enters.
 * KIND is FW_VALUE_ or FW_VOID_. */
#ifndef FORKWISE_DETAIL_GENERATE_H
#define FORKWISE_DETAIL_GENERATE_H

#include <forkwise/detail/fork.h>
#include <forkwise/detail/ledger.h>
#include <forkwise/detail/pairs.h>

#ifdef __cplusplus
#include <type_traits>
#define FW_FITS_(type)                                                         \
    static_assert(std::is_trivially_copyable<type>::value,                     \
                  "a task's arguments and result must be trivially copyable"); \
    FW_SIZE_FITS_(static_assert, type)
#else
#define FW_FITS_(type) FW_SIZE_FITS_(_Static_assert, type)
#endif
#define FW_SIZE_FITS_(check, type)                                                     \
    check(sizeof(type) <= FW_MAX_TASK_BYTES && __alignof__(type) <= FW_TASK_ALIGNMENT, \
          "a task's arguments, and its result, must fit 112 bytes aligned to at most 16");

#define FW_PRAGMA_(text) _Pragma(#text)
#define FW_ERROR_ON_(warning) FW_PRAGMA_(GCC diagnostic error warning)
#ifdef __clang__
#define FW_QUALIFIER_ERRORS_
#else
#define FW_QUALIFIER_ERRORS_ FW_ERROR_ON_("-Wdiscarded-qualifiers")
#endif

/* Statements as an expression, in which the conversions that C only warns about are errors. */
#ifdef __cplusplus
#define FW_STRICTLY_(...) __extension__({ __VA_ARGS__; })
#else
#define FW_STRICTLY_(...)                                                \
    __extension__({                                                      \
        FW_PRAGMA_(GCC diagnostic push)                                  \
        FW_ERROR_ON_("-Wincompatible-pointer-types")                     \
        FW_ERROR_ON_("-Wint-conversion")                                 \
        FW_ERROR_ON_("-Wpointer-sign") FW_QUALIFIER_ERRORS_ __VA_ARGS__; \
        FW_PRAGMA_(GCC diagnostic pop)                                   \
    })
#endif

/* A handle's value is read only where it was written, which gcc cannot tell. This counts as a
 * write, and costs no instruction. */
#ifdef __clang__
#define FW_LEAVE_UNSET_(value) (void)0
#else
#define FW_LEAVE_UNSET_(value) __asm__("" : "=g"(value))
#endif

#define FW_STORED_FW_VALUE_(type) type
#define FW_STORED_FW_VOID_(type) char
#define FW_ASSIGN_FW_VALUE_(target) target =
#define FW_ASSIGN_FW_VOID_(target)
#define FW_RETURN_FW_VALUE_(value) return value
#define FW_RETURN_FW_VOID_(value) \
    do {                          \
        (void)(value);            \
        return;                   \
    } while (0)

#define FW_ARGS_OF_(name, record) ((const name##_fw_args *)(const void *)(record)->payload)
#define FW_RESULT_OF_(name, record) (((name##_fw_box *)(void *)(record)->payload)->value)

#define FW_TYPES_(KIND, type, name, ...)        \
    typedef struct __attribute__((may_alias)) { \
        FW_FIELDS_(__VA_ARGS__)                 \
    } name##_fw_args;                           \
    typedef struct __attribute__((may_alias)) { \
        FW_STORED_##KIND(type) value;           \
    } name##_fw_box;                            \
    typedef type name##_fw_result;              \
    typedef struct {                            \
        fw_record *record;                      \
        FW_STORED_##KIND(type) value;           \
        FW_IF_CHECKED_(fw_ticket ticket;)       \
    } name##_fw_handle;                         \
    FW_FITS_(name##_fw_args) FW_FITS_(name##_fw_box)

#define FW_PROTOTYPES_(linkage, type, name, ...)                                      \
    linkage type name##_fw_recording(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_top_); \
    linkage type name##_fw_plain(FW_PARAMETERS_(__VA_ARGS__) uint64_t fw_depth_);     \
    linkage void name##_fw_thunk(fw_record *fw_record_, fw_record *fw_top_);

/* name_fw_pack fills a record that FW_RUN or FW_SUBMIT hands to the library. */
#define FW_PACK_(KIND, name, ...)                                                                 \
    FW_ALWAYS_INLINE void name##_fw_store(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_) {    \
        typedef __attribute__((unused)) name##_fw_args fw_layout_;                                \
        (void)fw_record_;                                                                         \
        FW_STORES_(__VA_ARGS__)                                                                   \
    }                                                                                             \
    FW_ALWAYS_INLINE void name##_fw_pack(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_) {     \
        name##_fw_store(FW_ARGUMENTS_(__VA_ARGS__) fw_record_);                                   \
        fw_record_->task = (uintptr_t)name##_fw_thunk;                                            \
    }                                                                                             \
    FW_ALWAYS_INLINE void name##_fw_unpack(name##_fw_result *fw_result_, fw_record *fw_record_) { \
        if (fw_result_) __builtin_memcpy(fw_result_, fw_record_->payload, name##_fw_result_size); \
    }
#define FW_SIZE_FW_VALUE_(type) sizeof(type)
#define FW_SIZE_FW_VOID_(type) 0

#define FW_CALL_FUNCTION_(KIND, type, name, ...)                                              \
    FW_ALWAYS_INLINE type name##_fw_call(FW_PARAMETERS_(__VA_ARGS__) fw_frame *fw_frame_,     \
                                         bool fw_plain_) {                                    \
        if (!fw_plain_)                                                                       \
            FW_RETURN_##KIND(name##_fw_recording(FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->top)); \
        if (FW_UNLIKELY(fw_frame_->is_wanted))                                                \
            FW_RETURN_##KIND(name##_fw_recording(FW_ARGUMENTS_(__VA_ARGS__) fw_find_top()));  \
        FW_RETURN_##KIND(name##_fw_plain(FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->depth));       \
    }

/* A plain fork that meets its guard records, so that a loop's remaining forks spread. A first fork
 * outside any loop only calls the recording copy: then a task with one fork never holds a record,
 * its join compiles to nothing, and the compiler optimises it as the serial code that it is. */
#define FW_FORK_FUNCTION_(KIND, name, ...)                                                        \
    FW_ALWAYS_INLINE void name##_fw_record(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_record_,     \
                                           name##_fw_handle *fw_handle_) {                        \
        name##_fw_store(FW_ARGUMENTS_(__VA_ARGS__) fw_record_);                                   \
        fw_record *fw_stand_in_ = fw_publish(fw_record_, name##_fw_thunk);                        \
        FW_LEAVE_UNSET_(fw_handle_->value);                                                       \
        if (FW_UNLIKELY(fw_stand_in_)) fw_handle_->value = FW_RESULT_OF_(name, fw_record_);       \
        fw_handle_->record = fw_stand_in_ ? fw_stand_in_ : fw_record_;                            \
    }                                                                                             \
    FW_ALWAYS_INLINE void name##_fw_fork(name##_fw_handle *fw_handle_,                            \
                                         FW_PARAMETERS_(__VA_ARGS__) fw_frame *fw_frame_,         \
                                         bool fw_plain_) {                                        \
        bool fw_first_ = fw_count_fork(fw_frame_);                                                \
        FW_IF_CHECKED_(fw_handle_->ticket = fw_ledger_fork(&fw_frame_->ledger);)                  \
        if (!fw_plain_) {                                                                         \
            name##_fw_record(FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->top, fw_handle_);              \
            fw_frame_->top = fw_handle_->record + 1;                                              \
            if (fw_first_) fw_frame_->base = fw_handle_->record;                                  \
        } else if (FW_LIKELY(fw_frame_->depth <                                                   \
                             fw_load(&fw_this_guards.depth_limit, FW_RELAXED))) {                 \
            fw_handle_->record = NULL;                                                            \
            FW_ASSIGN_##KIND(fw_handle_->value)                                                   \
                name##_fw_plain(FW_ARGUMENTS_(__VA_ARGS__) fw_frame_->depth + 1);                 \
        } else if (fw_first_) {                                                                   \
            fw_frame_->is_wanted = true;                                                          \
            fw_handle_->record = NULL;                                                            \
            FW_ASSIGN_##KIND(fw_handle_->value)                                                   \
                name##_fw_recording(FW_ARGUMENTS_(__VA_ARGS__) fw_leave_plain(fw_frame_->depth)); \
        } else {                                                                                  \
            fw_frame_->is_wanted = true;                                                          \
            name##_fw_record(FW_ARGUMENTS_(__VA_ARGS__) fw_leave_plain(fw_frame_->depth),         \
                             fw_handle_);                                                         \
            if (!fw_frame_->base) fw_frame_->base = fw_handle_->record;                           \
        }                                                                                         \
    }

#define FW_JOIN_FUNCTION_(KIND, type, name, ...)                                                  \
    FW_ALWAYS_INLINE type name##_fw_join(const name##_fw_handle *fw_handle_, fw_frame *fw_frame_, \
                                         bool fw_plain_) {                                        \
        FW_IF_CHECKED_(fw_ledger_join(fw_frame_->ledger, fw_handle_->ticket, #name);)             \
        fw_record *fw_record_ = fw_handle_->record;                                               \
        fw_join_outcome fw_outcome_ = FW_IN_HANDLE;                                               \
        if (!fw_plain_) {                                                                         \
            fw_outcome_ = fw_join_record(fw_frame_, fw_record_);                                  \
            const name##_fw_args *fw_args_ __attribute__((unused)) =                              \
                FW_ARGS_OF_(name, fw_record_);                                                    \
            if (FW_LIKELY(fw_outcome_ == FW_CALL_IT))                                             \
                FW_RETURN_##KIND(name##_fw_recording(FW_LOADS_(__VA_ARGS__) fw_frame_->top));     \
        } else if (FW_UNLIKELY(fw_frame_->base && fw_record_)) {                                  \
            fw_outcome_ = fw_join_late(fw_record_, fw_frame_->base);                              \
        }                                                                                         \
        if (fw_outcome_ == FW_IN_HANDLE) FW_RETURN_##KIND(fw_handle_->value);                     \
        FW_RETURN_##KIND(FW_RESULT_OF_(name, fw_record_));                                        \
    }

#define FW_DECLARE_(linkage, KIND, type, name, ...)        \
    FW_TYPES_(KIND, type, name, __VA_ARGS__)               \
    enum { name##_fw_result_size = FW_SIZE_##KIND(type) }; \
    FW_PROTOTYPES_(linkage, type, name, __VA_ARGS__)       \
    FW_PACK_(KIND, name, __VA_ARGS__)                      \
    FW_CALL_FUNCTION_(KIND, type, name, __VA_ARGS__)       \
    FW_FORK_FUNCTION_(KIND, name, __VA_ARGS__)             \
    FW_JOIN_FUNCTION_(KIND, type, name, __VA_ARGS__)

#define FW_BODY_(type, name, ...)                                                        \
    FW_ALWAYS_INLINE type name##_fw_body(FW_PARAMETERS_(__VA_ARGS__) fw_frame *fw_frame_ \
                                         __attribute__((unused)),                        \
                                         const bool fw_plain_ __attribute__((unused)))

#define FW_COPY_(KIND, name, top, depth, plain, ...)                   \
    fw_frame fw_frame_ = {top, top, depth, 0, false, false, NULL};     \
    __attribute__((unused)) name##_fw_box fw_result_;                  \
    FW_ASSIGN_##KIND(fw_result_.value)                                 \
        name##_fw_body(FW_ARGUMENTS_(__VA_ARGS__) & fw_frame_, plain); \
    FW_IF_CHECKED_(fw_ledger_close(fw_frame_.ledger, #name);)          \
    FW_FINISH_##KIND(fw_result_.value);
#define FW_FINISH_FW_VALUE_(value) return value
#define FW_FINISH_FW_VOID_(value) return

#define FW_DEFINE_(linkage, KIND, type, name, ...)                                              \
    FW_BODY_(type, name, __VA_ARGS__);                                                          \
    linkage type name##_fw_recording(FW_PARAMETERS_(__VA_ARGS__) fw_record *fw_top_){           \
        FW_COPY_(KIND, name, fw_top_, 0, false,                                                 \
                 __VA_ARGS__)} linkage type name##_fw_plain(FW_PARAMETERS_(__VA_ARGS__)         \
                                                                uint64_t fw_depth_){FW_COPY_(   \
        KIND, name, NULL, fw_depth_, true,                                                      \
        __VA_ARGS__)} linkage void name##_fw_thunk(fw_record *fw_record_, fw_record *fw_top_) { \
        const name##_fw_args *fw_args_ __attribute__((unused)) = FW_ARGS_OF_(name, fw_record_); \
        FW_ASSIGN_##KIND(FW_RESULT_OF_(name, fw_record_)) fw_top_                               \
            ? name##_fw_recording(FW_LOADS_(__VA_ARGS__) fw_top_)                               \
            : name##_fw_plain(FW_LOADS_(__VA_ARGS__) fw_plain_entry_depth());                   \
    }                                                                                           \
    FW_BODY_(type, name, __VA_ARGS__)

/* These expand the name before it is pasted. */
#define FW_DECLARE_NAMED_(...) FW_DECLARE_(__VA_ARGS__)
#define FW_DEFINE_NAMED_(...) FW_DEFINE_(__VA_ARGS__)
#define FW_LOCAL_ static inline __attribute__((unused))
#define FW_DECLARE_AS_(linkage, KIND, type, ...) \
    FW_DECLARE_NAMED_(linkage, KIND, type, FW_NAME_(__VA_ARGS__), __VA_ARGS__)
#define FW_DEFINE_AS_(linkage, KIND, type, ...) \
    FW_DEFINE_NAMED_(linkage, KIND, type, FW_NAME_(__VA_ARGS__), __VA_ARGS__)

#endif

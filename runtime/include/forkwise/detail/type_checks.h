/* What makes a task with wrong types fail to compile. */
#ifndef FORKWISE_DETAIL_TYPE_CHECKS_H
#define FORKWISE_DETAIL_TYPE_CHECKS_H

#include <forkwise/detail/fork.h>

/* FW_ARGUMENT_TYPE_ and FW_RESULT_TYPE_ are what a record holds for a declared type: as in any
 * call, an array or a function becomes a pointer, and qualifiers are dropped. */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>

namespace fw_detail {

/* Takes the place of a type that was refused, so that no further errors follow from it. */
template <class Type>
struct refused {
    refused() = default;
    refused(const std::remove_reference_t<Type> &);
    operator Type() const;
};

constexpr int none = 0, reference = 1, not_bytes = 2, not_variable = 4; /* faults */

template <class Type, bool is_result>
struct traits {
    static constexpr bool is_variable =
        std::is_default_constructible<Type>::value && std::is_copy_assignable<Type>::value;
    static constexpr int faults = std::is_reference<Type>::value             ? reference
                                  : !std::is_trivially_copyable<Type>::value ? not_bytes
                                  : is_result && !is_variable                ? not_variable
                                                                             : none;
    using held = std::conditional_t<faults == none, Type, refused<Type>>;
    using target = std::remove_reference_t<Type>;
};

/* Deduced, because gcc warns when a vector type such as __m128 is a template's argument. */
template <class Type>
traits<Type, false> as_argument(void (*)(Type));
template <class Type>
traits<Type, true> as_result(void (*)(Type));

} // namespace fw_detail
}

#define FW_TRAIT_(role, type) decltype(fw_detail::role(static_cast<void (*)(type)>(nullptr)))
#define FW_ARGUMENT_TYPE_(type) FW_TRAIT_(as_argument, type)::held
#define FW_PARAMETER_TYPE_(type) FW_ARGUMENT_TYPE_(type)
#define FW_RESULT_TYPE_(type) FW_TRAIT_(as_result, type)::held
#define FW_TARGET_TYPE_(type) FW_TRAIT_(as_result, type)::target
#define FW_ADDRESS_(variable) __builtin_addressof(variable)
#define FW_STATIC_ASSERT_ static_assert

#define FW_FAULTS_OF_ARGUMENT_(type, name) | FW_TRAIT_(as_argument, type)::faults
#define FW_FAULTS_OF_RESULT_(type) FW_TRAIT_(as_result, type)::faults
#define FW_COPIES_AS_BYTES_(name, faults)                                                     \
    enum { name##_fw_faults = (faults) };                                                     \
    static_assert(!(name##_fw_faults & fw_detail::reference),                                 \
                  "a task cannot take or return a reference: use a pointer");                 \
    static_assert(!(name##_fw_faults & fw_detail::not_bytes),                                 \
                  "a task's arguments and result must be trivially copyable: use a pointer"); \
    static_assert(!(name##_fw_faults & fw_detail::not_variable),                              \
                  "a task's result must be default constructible and assignable");
#else
#define FW_ARGUMENT_TYPE_(type) __typeof__((void)0, *(__typeof__(type) *)0)
#define FW_PARAMETER_TYPE_(type) type
#define FW_RESULT_TYPE_(type) FW_ARGUMENT_TYPE_(type)
#define FW_TARGET_TYPE_(type) FW_ARGUMENT_TYPE_(type)
#define FW_ADDRESS_(variable) ((const void *)&(variable))
#define FW_STATIC_ASSERT_ _Static_assert
#define FW_COPIES_AS_BYTES_(name, faults)
#endif

#define FW_FITS_(arguments, result)                                                              \
    FW_STATIC_ASSERT_(sizeof(arguments) <= FW_MAX_TASK_BYTES &&                                  \
                          sizeof(result) <= FW_MAX_TASK_BYTES,                                   \
                      "a task's arguments, and its result, must fit 112 bytes: use a pointer");  \
    FW_STATIC_ASSERT_(                                                                           \
        __alignof__(arguments) <= FW_TASK_ALIGNMENT && __alignof__(result) <= FW_TASK_ALIGNMENT, \
        "a task's arguments and result must be aligned to at most 16 bytes: use a pointer");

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

#endif

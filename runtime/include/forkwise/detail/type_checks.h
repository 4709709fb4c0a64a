/* What makes a task with wrong types fail to compile. */
#ifndef FORKWISE_DETAIL_TYPE_CHECKS_H
#define FORKWISE_DETAIL_TYPE_CHECKS_H

#include <forkwise/detail/fork.h>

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

#endif

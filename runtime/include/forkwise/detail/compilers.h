/* Where gcc and clang need different code for a task. */
#ifndef FORKWISE_DETAIL_COMPILERS_H
#define FORKWISE_DETAIL_COMPILERS_H

#ifdef __clang__

/* clang never inlines a function into itself, so a task's recursion is unrolled by hand. */
#define FW_IF_UNROLLED_(unrolled, otherwise) unrolled

/* If a task's early return shares a register with its last, clang saves six registers before it
 * tests for a leaf. The preserve_none convention would cure that too, but clang 22 passes structs
 * wrongly under it. */
#define FW_NEEDS_RESULT_APART_ 1

#define FW_NEEDS_SIMPLE_EXIT_ 0
#define FW_TRUSTING_HANDLES_(...) __VA_ARGS__
#define FW_READ_VALUE_(type, handle) type fw_value_ = (handle)->value

#else

#define FW_IF_UNROLLED_(unrolled, otherwise) otherwise
#define FW_NEEDS_RESULT_APART_ 0

/* gcc inlines a task's early return into its callers, which halves the cost of a leaf. It does so
 * only if the test for forgotten joins reads a single variable, and has been inlined twice. */
#define FW_NEEDS_SIMPLE_EXIT_ 1

/* A handle's value is read only where it was written, and writing it in every fork would cost time.
 * gcc cannot tell, and would warn in the task's own code. The copy and the empty statement move its
 * doubt into the join, where the warning is off. */
#define FW_TRUSTING_HANDLES_(...)                                                              \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"") \
        __VA_ARGS__ _Pragma("GCC diagnostic pop")
#define FW_READ_VALUE_(type, handle)  \
    type fw_value_ = (handle)->value; \
    __asm__("" : "+r,m"(fw_value_))

#endif
#endif

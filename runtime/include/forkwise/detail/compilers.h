/* Where gcc and clang need different code for a task. */
#ifndef FORKWISE_DETAIL_COMPILERS_H
#define FORKWISE_DETAIL_COMPILERS_H

#ifdef __clang__

/* clang never inlines a function into itself, so each copy has its body inlined once by hand. */
#define FW_IF_UNROLLED_(unrolled, otherwise) unrolled
#define FW_NEEDS_SIMPLE_EXIT_ 0
#define FW_TRUSTING_HANDLES_(...) __VA_ARGS__
#define FW_READ_VALUE_(type, handle) type fw_value_ = (handle)->value

#else

#define FW_IF_UNROLLED_(unrolled, otherwise) otherwise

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

/* Where gcc and clang need different code for a task. */
#ifndef FORKWISE_DETAIL_COMPILERS_H
#define FORKWISE_DETAIL_COMPILERS_H

#ifdef __clang__

/* clang never inlines a function into itself, so each copy has its body inlined once by hand. */
#define FW_UNROLLED_(function) ((void (*)(void))(function))
#define FW_READ_VALUE_(type, handle) type fw_value_ = (handle)->value

#else

#define FW_UNROLLED_(function) NULL

/* A handle's value is read only where it was written. gcc cannot tell, and would warn in the task's
 * own code; the copy and the empty statement move its doubt into this file, where warnings are
 * off. */
#pragma GCC system_header
#define FW_READ_VALUE_(type, handle)  \
    type fw_value_ = (handle)->value; \
    __asm__("" : "+g"(fw_value_))

#endif
#endif

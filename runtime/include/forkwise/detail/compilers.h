/* Where gcc and clang need different code for a task. */
#ifndef FORKWISE_DETAIL_COMPILERS_H
#define FORKWISE_DETAIL_COMPILERS_H

#ifdef __clang__

/* clang never inlines a function into itself, so each copy has its body inlined once by hand. */
#define FW_UNROLLED_(function) ((void (*)(void))(function))
#define FW_TRUST_(value) (void)0

#else

#define FW_UNROLLED_(function) NULL

/* A handle's value is read only where it was written. gcc cannot tell, and would warn in the task's
 * own code; an empty statement moves its doubt into this file, where warnings are off. */
#pragma GCC system_header
#define FW_TRUST_(value) __asm__("" : "+g"(value))

#endif
#endif

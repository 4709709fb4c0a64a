/* How much of the calling thread's stack is left. */
#ifndef FW_BASE_STACK_H
#define FW_BASE_STACK_H

#include <stddef.h>

/* In bytes. Both are 0 on a stack that the C library does not know, such as a coroutine's. */
typedef struct fw_stack {
    size_t size, left;
} fw_stack;

/* Asks the C library once for each thread. */
fw_stack fw_stack_space(void);

#endif

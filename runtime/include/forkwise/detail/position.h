/* Where the running C++ code forks. A task of the macros gets that as an argument, but a lambda
 * has none to spare. */
#ifndef FORKWISE_DETAIL_POSITION_H
#define FORKWISE_DETAIL_POSITION_H

#include <forkwise/detail/api.h>

typedef struct fw_position {
    /* The next fork's record. Only the C++ headers set it. The library makes it NULL for the length
     * of each call into user code, which may be on another stack or below other forks. */
    struct fw_record *top;
    uint64_t depth; /* as in fw_frame */
    void *spawner;  /* the innermost task of an fw::scope; valid while `top` is not NULL */
} fw_position;

FW_API FW_THREAD_LOCAL fw_position fw_this_position;

#endif

/* The one way to give a timeout: nanoseconds from now, on the monotonic clock. */
#ifndef FORKWISE_TIME_H
#define FORKWISE_TIME_H

#include <forkwise/detail/api.h>

typedef int64_t fw_duration;

#define FW_MICROSECOND INT64_C(1000)
#define FW_MILLISECOND INT64_C(1000000)
#define FW_SECOND INT64_C(1000000000)

/* A timeout of zero or less only tries. No wait ends early, and no timeout is too large. */
#define FW_NO_WAIT INT64_C(0)
#define FW_FOREVER INT64_MAX

/* The monotonic clock, in nanoseconds. */
FW_API int64_t fw_now(void);

#endif

/* Stop requests. Stopping is cooperative: tasks poll, and the library's waits return FW_STOPPED. */
#ifndef FORKWISE_STOP_H
#define FORKWISE_STOP_H

#include <forkwise/detail/api.h>
#include <forkwise/detail/atomic.h>

/* Zero-initialise one and pass it to FW_RUN_STOPPABLE. It must outlive the run. */
typedef struct fw_stop {
    FW_ATOMIC(int) requested;
} fw_stop;

/* Asks every task that runs under `stop` to stop. Any thread; never blocks for long. */
FW_API void fw_stop_request(fw_stop *stop);

/* Whether the calling task's run, future, group or pool was asked to stop. A few loads. */
FW_API bool fw_stop_requested(void);

#endif

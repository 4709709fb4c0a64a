/* A task's wait for a future, as a review of stalls sees it. */
#ifndef FW_SERVICES_RESCUE_H
#define FW_SERVICES_RESCUE_H

#include "pool/stall.h"
#include "services/future.h"

typedef struct fw_future_stall {
    fw_stall stall;
    fw_future *awaited;
} fw_future_stall;

extern const fw_stall_type fw_future_stall_type;

#endif

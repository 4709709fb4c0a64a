/* Making seats. */
#ifndef FW_POOL_SEAT_H
#define FW_POOL_SEAT_H

#include "pool/pool.h"

/* NULL when out of memory. */
fw_seat *fw_seat_create(fw_pool *pool, int index);
void fw_seat_destroy(fw_seat *seat);

#endif

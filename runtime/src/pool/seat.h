/* Making seats, and taking one. */
#ifndef FW_POOL_SEAT_H
#define FW_POOL_SEAT_H

#include "pool/pool.h"

/* NULL when out of memory. */
fw_seat *fw_seat_create(fw_pool *pool, int index);
void fw_seat_destroy(fw_seat *seat);

/* Makes the calling thread the seat's holder; NULL makes it an outside thread again. */
void fw_seat_occupy(fw_seat *seat, void (*on_blocking)(bool));

#endif

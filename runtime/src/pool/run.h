/* Running code as a pool's own, on the calling thread. */
#ifndef FW_POOL_RUN_H
#define FW_POOL_RUN_H

#include "pool/pool.h"

typedef fw_status fw_call(void *arg);

/* As fw_pool_run_here, for any function, whose status it returns. A caller that `comes_again` soon
 * keeps an offer of the seat that it borrows; see loans.h. */
fw_status fw_pool_call_here(fw_pool *pool, fw_stop *stop, bool comes_again, fw_call *call,
                            void *arg);

#endif

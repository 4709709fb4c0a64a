/* What other services use of the named pools. */
#ifndef FW_SERVICES_SHARED_H
#define FW_SERVICES_SHARED_H

#include <forkwise/shared.h>

/* If the pool is a named one, adds a user, who must call fw_pool_release. */
bool fw_pool_retain_if_named(fw_pool *pool);

#endif

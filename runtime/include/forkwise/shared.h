/* Pools that the whole process shares: by name, and the default one. Any thread may call any of
 * these. Never pass such a pool to fw_pool_destroy. The child of a fork() starts with none. */
#ifndef FORKWISE_SHARED_H
#define FORKWISE_SHARED_H

#include <forkwise/options.h>

FW_API fw_status fw_pool_acquire_sized(fw_pool **pool, const char *name,
                                       const fw_pool_options *options, size_t size);

/* The pool called `name`, which is created with `options` if there is none. Racing calls get the
 * same pool. Its threads take the name, unless the options give another. Release it once.
 * Creation waits for the start hooks, so they get FW_OWN_WORKER for their own pool. */
static inline fw_status fw_pool_acquire(fw_pool **pool, const char *name,
                                        const fw_pool_options *options) {
    return fw_pool_acquire_sized(pool, name, options, sizeof *options);
}

/* The last user's release destroys the pool, and so waits for its accepted tasks; from one of those
 * it returns FW_OWN_WORKER. FW_NOT_SHARED for a pool that was not acquired. NULL is fine. */
FW_API fw_status fw_pool_release(fw_pool *pool);

/* The default pool, started on first use with the default options. It needs no release. */
FW_API fw_status fw_default_pool(fw_pool **pool);

/* Finishes the default pool's tasks and joins its threads, as is needed before dlclose. Nobody may
 * still be using it. The next fw_default_pool starts a new one. */
FW_API fw_status fw_default_pool_destroy(void);

#endif

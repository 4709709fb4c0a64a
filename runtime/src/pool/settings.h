/* From the caller's options to settings that are complete and can work. */
#ifndef FW_POOL_SETTINGS_H
#define FW_POOL_SETTINGS_H

#include "base/cpu_count.h"

#include <forkwise/options.h>

enum { FW_MOST_WAKE_FANOUT = 64 };

/* `size` is that of the struct which the caller was compiled with. */
fw_status fw_settle_options(fw_pool_options *settings, const fw_pool_options *given, size_t size,
                            const fw_cpus *allowed);

/* Fills in and checks `threads` and `max_threads` against the other settings. */
fw_status fw_settle_sizes(fw_pool_options *settings, const fw_cpus *allowed);

/* The stack that a worker should have to match a caller's, as far as memory allows. */
size_t fw_stack_to_match(const fw_pool_options *settings, size_t callers);

#endif

/* Allocations that malloc does not offer. Each returns zeroed memory, or NULL. */
#ifndef FW_BASE_MEMORY_H
#define FW_BASE_MEMORY_H

#include <stddef.h>

/* Shares no cache line with anything else. Release it with free. */
void *fw_allocate_lines(size_t size);

/* Address space that takes memory only where it is written. */
void *fw_reserve_pages(size_t size);
void fw_release_pages(void *pages, size_t size);

#endif

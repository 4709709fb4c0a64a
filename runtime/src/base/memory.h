/* What malloc does not offer. Each allocation returns zeroed memory, or NULL. */
#ifndef FW_BASE_MEMORY_H
#define FW_BASE_MEMORY_H

#include <stddef.h>

/* A container gives memory back as it empties, down to about this much. Below it, a burst that
 * repeats would pay more for fresh pages than the memory is worth. */
#define FW_KEPT_BYTES ((size_t)4 << 20)

/* Shares no cache line with anything else. Release it with free. */
void *fw_allocate_lines(size_t size);

/* Address space that takes memory only where it is written. */
void *fw_reserve_pages(size_t size);
void fw_release_pages(void *pages, size_t size);

/* Gives back the whole pages within a block, which stays allocated and may then read as zero. */
void fw_discard_pages(void *block, size_t size);

/* Starts fetching a line that another core may hold. On x86 the builtin would fetch only a shared
 * copy, unless the whole program were built for a newer processor. */
static inline void fw_prefetch_for_write(const void *address) {
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

#endif

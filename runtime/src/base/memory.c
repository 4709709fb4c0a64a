#include "base/memory.h"

#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *fw_allocate_lines(size_t size) {
    size_t rounded = (size + FW_CACHE_LINE - 1) / FW_CACHE_LINE * FW_CACHE_LINE;
    void *lines = aligned_alloc(FW_CACHE_LINE, rounded);
    return lines ? memset(lines, 0, rounded) : NULL;
}

void *fw_reserve_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE); /* or the first write could cost 2 MiB */
    return pages;
}

void fw_release_pages(void *pages, size_t size) {
    if (pages) munmap(pages, size);
}

void fw_discard_pages(void *block, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = -(uintptr_t)block % page;
    if (size >= skipped + page)
        madvise((char *)block + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

/* Small blocks that are made and freed by the million, such as futures.
 *
 * A slab is one allocation from malloc, cut into blocks of one size, with a bit for each that is
 * free. A cache takes all the free blocks of a slab at once, and returns freed ones together. So a
 * thread that has a cache seldom needs an atomic operation, and any other needs one a call.
 *
 * A slab with no block in use is kept for a while, since a burst that repeats would otherwise spend
 * most of its time on page faults. Keepers, which are the pools, free such slabs. While there is no
 * keeper, blocks come straight from malloc, so nothing is left when the library is unloaded. */
#ifndef FW_BASE_SLAB_H
#define FW_BASE_SLAB_H

#include "base/list.h"
#include "base/memory.h"
#include "base/system.h"

/* Larger blocks come from malloc. AddressSanitizer must see every block to check it. */
#if defined(__SANITIZE_ADDRESS__)
#define FW_SLAB_SIZES 1
#elif !defined(FW_SLAB_SIZES)
#define FW_SLAB_SIZES 20
#endif

/* Blocks are aligned to this, and slabs differ in their blocks' size by this much. */
enum { FW_SLAB_STEP = 16 };

typedef struct fw_slab fw_slab;

/* Just before each block. */
typedef struct fw_block_header {
    uint32_t offset; /* from the slab; 0 for a block from malloc */
    uint16_t index;  /* among the slab's blocks */
    uint16_t size;   /* in steps, with this header */
} fw_block_header;

typedef struct fw_blocks {
    fw_slab *slab;
    uint64_t bits;
} fw_blocks;

/* Free blocks that one thread at a time may use. Zero is empty. */
typedef struct fw_slab_cache {
    fw_blocks to_return;
    fw_blocks by_size[FW_SLAB_SIZES];
} fw_slab_cache;

/* The calling thread's, or NULL. */
extern FW_THREAD_LOCAL fw_slab_cache *fw_this_slab_cache;

/* Before the cache ends. */
void fw_slab_cache_flush(fw_slab_cache *cache);

/* --- Blocks --- */

void *fw_block_allocate_slowly(size_t size);
void fw_block_free_slowly(void *block);

static inline size_t fw_block_steps(size_t size) {
    return (size + sizeof(fw_block_header) + FW_SLAB_STEP - 1) / FW_SLAB_STEP;
}

static inline fw_block_header *fw_header_of(void *block) {
    return (fw_block_header *)block - 1;
}

static inline fw_slab *fw_slab_of(void *block) {
    return (fw_slab *)((char *)block - fw_header_of(block)->offset);
}

/* Where a slab's first block is. Its own fields are written by other threads. */
enum { FW_FIRST_BLOCK = FW_CACHE_LINE };

static inline void *fw_blocks_take(fw_blocks *blocks, size_t steps) {
    unsigned index = (unsigned)__builtin_ctzll(blocks->bits);
    blocks->bits &= blocks->bits - 1;
    uint32_t offset = (uint32_t)(FW_FIRST_BLOCK + index * steps * FW_SLAB_STEP);
    void *block = (char *)blocks->slab + offset;
    enum { BYTES_AHEAD = 512 }; /* or the caller's next atomic operation waits for a miss */
    for (size_t line = 0; line < steps * FW_SLAB_STEP; line += 64)
        fw_prefetch_for_write((char *)block + BYTES_AHEAD + line);
    *fw_header_of(block) = (fw_block_header){offset, (uint16_t)index, (uint16_t)steps};
    return block;
}

/* Not initialised; or NULL. `size` is at most SIZE_MAX / 2. */
static inline void *fw_block_allocate(size_t size) {
    fw_slab_cache *cache = fw_this_slab_cache;
    size_t steps = fw_block_steps(size);
    return cache && steps < FW_SLAB_SIZES && cache->by_size[steps].bits
               ? fw_blocks_take(&cache->by_size[steps], steps)
               : fw_block_allocate_slowly(size);
}

/* Any thread. */
static inline void fw_block_free(void *block) {
    fw_slab_cache *cache = fw_this_slab_cache;
    fw_block_header header = *fw_header_of(block);
    fw_slab *slab = fw_slab_of(block);
    if (cache && cache->by_size[header.size].slab == slab)
        cache->by_size[header.size].bits |= UINT64_C(1) << header.index;
    else if (cache && cache->to_return.slab == slab)
        cache->to_return.bits |= UINT64_C(1) << header.index;
    else
        fw_block_free_slowly(block);
}

/* --- Keepers --- */

typedef struct fw_slab_keeper {
    /* Asks for a call of fw_slabs_trim in about a second. It may take no lock. */
    void (*remind)(struct fw_slab_keeper *keeper);
    fw_link link;
} fw_slab_keeper;

void fw_slabs_add_keeper(fw_slab_keeper *keeper);

/* The last one frees every unused slab. */
void fw_slabs_remove_keeper(fw_slab_keeper *keeper);

/* Frees the slabs that have been unused for long. False if it should be called again later. */
bool fw_slabs_trim(void);

/* For the child of a fork(), where a thread that is gone may have left a list half changed. */
void fw_slabs_forget(void);

#endif

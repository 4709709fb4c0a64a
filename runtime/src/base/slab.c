#include "base/slab.h"

#include "base/generation.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/spin_lock.h"

#include <stdlib.h>

#ifndef FW_SLAB_BLOCKS
#define FW_SLAB_BLOCKS 64
#endif
#define ALL_BLOCKS (UINT64_MAX >> (64 - FW_SLAB_BLOCKS))

#define KEPT_FOR (FW_SECOND / 2)

enum { ARENAS = 32 };

/* A slab is used again once a quarter of it is free, so that taking it pays for the lock. */
typedef enum fullness { FULL, PARTLY_FREE, UNUSED } fullness;

/* The slabs of a few threads. Under the lock. */
typedef struct arena {
    FW_ALIGNED(FW_CACHE_LINE) fw_spin_lock lock;
    fw_blocks by_size[FW_SLAB_SIZES]; /* for threads without a cache */
    fw_list partly_free[FW_SLAB_SIZES], unused[FW_SLAB_SIZES];
} arena;

struct fw_slab {
    /* The blocks that are neither in use nor in a cache. Its fullness changes only under the lock.
     */
    FW_ATOMIC(uint64_t) free;
    arena *home;
    unsigned steps, generation;
    fw_link link; /* under the lock, as is the next */
    fw_instant unused_since;
};

static struct {
    arena arenas[ARENAS];
    FW_ATOMIC(size_t) threads; /* that have been given an arena */
    FW_ATOMIC(size_t) unused_bytes;
    FW_ALIGNED(FW_CACHE_LINE) fw_lock lock;
    fw_list keepers;             /* under the lock */
    FW_ATOMIC(bool) has_keepers; /* cleared before the last keeper passes each arena's lock */
} process;

FW_THREAD_LOCAL fw_slab_cache *fw_this_slab_cache;
static FW_THREAD_LOCAL arena *own_arena;

static size_t bytes_for(size_t steps) {
    return FW_FIRST_BLOCK + FW_SLAB_BLOCKS * steps * FW_SLAB_STEP;
}

static fullness fullness_of(uint64_t free) {
    if (free == ALL_BLOCKS) return UNUSED;
    return 4 * __builtin_popcountll(free) >= FW_SLAB_BLOCKS ? PARTLY_FREE : FULL;
}

static fw_slab *slab_at(fw_link *link) {
    return FW_CONTAINER_OF(link, fw_slab, link);
}

static void unlist_unused(fw_slab *slab) {
    fw_list_remove(&slab->home->unused[slab->steps], &slab->link);
    fw_fetch_sub(&process.unused_bytes, bytes_for(slab->steps), FW_RELAXED);
}

/* --- Allocating --- */

/* Needs the lock. */
static fw_slab *obtain_slab(arena *home, size_t steps) {
    if (home->partly_free[steps].first) return slab_at(fw_list_pop(&home->partly_free[steps]));
    fw_slab *slab;
    if (home->unused[steps].last)
        unlist_unused(slab = slab_at(home->unused[steps].last));
    else if ((slab = malloc(bytes_for(steps))))
        *slab = (fw_slab){ALL_BLOCKS, home, (unsigned)steps, fw_generation, {NULL, NULL}, 0};
    return slab;
}

/* Needs the lock. The acquire pairs with the releases in give_back. */
static bool refill(arena *home, fw_blocks *blocks, size_t steps) {
    fw_slab *slab = obtain_slab(home, steps);
    if (slab) *blocks = (fw_blocks){slab, fw_exchange(&slab->free, 0, FW_ACQUIRE)};
    return slab != NULL;
}

static void *allocate_alone(size_t size) {
    char *start = malloc(FW_SLAB_STEP + size);
    if (!start) return NULL;
    *fw_header_of(start + FW_SLAB_STEP) = (fw_block_header){0};
    return start + FW_SLAB_STEP;
}

__attribute__((noinline)) static void *allocate_anew(size_t size) {
    size_t steps = fw_block_steps(size);
    if (steps >= FW_SLAB_SIZES) return allocate_alone(size);
    if (!own_arena)
        own_arena = &process.arenas[fw_fetch_add(&process.threads, 1, FW_SEQ_CST) % ARENAS];
    arena *home = own_arena;
    fw_blocks *blocks = &(fw_this_slab_cache ? fw_this_slab_cache->by_size : home->by_size)[steps];
    fw_spin_lock_acquire(&home->lock);
    bool is_kept = fw_load(&process.has_keepers, FW_SEQ_CST);
    bool has_block = is_kept && (blocks->bits || refill(home, blocks, steps));
    void *block = has_block ? fw_blocks_take(blocks, steps) : NULL;
    fw_spin_lock_release(&home->lock);
    return is_kept ? block : allocate_alone(size);
}

/* An arena holds blocks only while there are keepers. */
void *fw_block_allocate_slowly(size_t size) {
    size_t steps = fw_block_steps(size);
    arena *home = own_arena;
    if (!home || fw_this_slab_cache || steps >= FW_SLAB_SIZES || !fw_spin_lock_try(&home->lock))
        return allocate_anew(size);
    void *block = home->by_size[steps].bits ? fw_blocks_take(&home->by_size[steps], steps) : NULL;
    fw_spin_lock_release(&home->lock);
    return FW_LIKELY(block) ? block : allocate_anew(size);
}

/* --- Freeing --- */

static void remind_keepers(void) {
    fw_lock_acquire(&process.lock);
    for (fw_link *link = process.keepers.first; link; link = link->next) {
        fw_slab_keeper *keeper = FW_CONTAINER_OF(link, fw_slab_keeper, link);
        keeper->remind(keeper);
    }
    fw_lock_release(&process.lock);
}

/* Needs the lock. True if the unused slabs have just become too many. */
static bool put_aside(fw_slab *slab) {
    if (!fw_load(&process.has_keepers, FW_RELAXED)) {
        free(slab);
        return false;
    }
    slab->unused_since = fw_now();
    fw_list_append(&slab->home->unused[slab->steps], &slab->link);
    size_t bytes = bytes_for(slab->steps);
    size_t before = fw_fetch_add(&process.unused_bytes, bytes, FW_RELAXED);
    return before <= FW_KEPT_BYTES && before + bytes > FW_KEPT_BYTES;
}

/* The slab may be freed as soon as it has the blocks. Each release passes on their last use. */
static void give_back(fw_blocks blocks) {
    fw_slab *slab = blocks.slab;
    if (!blocks.bits || slab->generation != fw_generation) return;
    uint64_t free = fw_load(&slab->free, FW_RELAXED);
    while (fullness_of(free) == fullness_of(free | blocks.bits))
        if (fw_compare_exchange(&slab->free, &free, free | blocks.bits, FW_RELEASE, FW_RELAXED))
            return;
    arena *home = slab->home;
    fw_spin_lock_acquire(&home->lock);
    free = fw_fetch_add(&slab->free, blocks.bits, FW_ACQ_REL);
    fullness was = fullness_of(free), is = fullness_of(free | blocks.bits);
    fw_list *partly_free = &home->partly_free[slab->steps];
    if (was == FULL && is == PARTLY_FREE) fw_list_append(partly_free, &slab->link);
    if (was == PARTLY_FREE && is == UNUSED) fw_list_remove(partly_free, &slab->link);
    bool are_too_many = is == UNUSED && put_aside(slab);
    fw_spin_lock_release(&home->lock);
    if (are_too_many) remind_keepers();
}

static fw_blocks replace(fw_blocks *blocks, fw_blocks with) {
    fw_blocks replaced = *blocks;
    *blocks = with;
    return replaced;
}

void fw_block_free_slowly(void *block) {
    fw_block_header header = *fw_header_of(block);
    if (header.offset == 0) {
        free((char *)block - FW_SLAB_STEP);
        return;
    }
    fw_blocks freed = {fw_slab_of(block), UINT64_C(1) << header.index};
    give_back(fw_this_slab_cache ? replace(&fw_this_slab_cache->to_return, freed) : freed);
}

void fw_slab_cache_flush(fw_slab_cache *cache) {
    give_back(replace(&cache->to_return, (fw_blocks){0}));
    for (size_t steps = 0; steps < FW_SLAB_SIZES; steps++)
        if (cache->by_size[steps].bits) give_back(replace(&cache->by_size[steps], (fw_blocks){0}));
}

/* --- Keepers --- */

/* Also returns the blocks that the arena holds for threads, which may have ended. */
static void trim_arena(arena *home, fw_instant unused_since) {
    fw_slab_cache held = {};
    fw_list old = {NULL, NULL};
    fw_spin_lock_acquire(&home->lock);
    for (size_t steps = 0; steps < FW_SLAB_SIZES; steps++) {
        held.by_size[steps] = replace(&home->by_size[steps], (fw_blocks){0});
        for (fw_link *link;
             (link = home->unused[steps].first) && slab_at(link)->unused_since <= unused_since;) {
            unlist_unused(slab_at(link));
            fw_list_append(&old, link);
        }
    }
    fw_spin_lock_release(&home->lock);
    fw_slab_cache_flush(&held);
    for (fw_link *link; (link = fw_list_pop(&old));) free(slab_at(link));
}

/* A thread that this does not count finds `has_keepers` cleared. */
static void trim(fw_instant unused_since) {
    size_t threads = fw_load(&process.threads, FW_SEQ_CST);
    for (size_t index = 0; index < threads && index < ARENAS; index++)
        trim_arena(&process.arenas[index], unused_since);
}

static bool are_few_unused(void) {
    return fw_load(&process.unused_bytes, FW_RELAXED) <= FW_KEPT_BYTES;
}

bool fw_slabs_trim(void) {
    if (!are_few_unused()) trim(fw_now() - KEPT_FOR);
    return are_few_unused();
}

void fw_slabs_add_keeper(fw_slab_keeper *keeper) {
    fw_lock_acquire(&process.lock);
    fw_list_append(&process.keepers, &keeper->link);
    fw_store(&process.has_keepers, true, FW_SEQ_CST);
    if (!are_few_unused()) keeper->remind(keeper);
    fw_lock_release(&process.lock);
}

void fw_slabs_remove_keeper(fw_slab_keeper *keeper) {
    fw_lock_acquire(&process.lock);
    fw_list_remove(&process.keepers, &keeper->link);
    bool is_last = !process.keepers.first;
    if (is_last) fw_store(&process.has_keepers, false, FW_SEQ_CST);
    fw_lock_release(&process.lock);
    if (is_last) trim(FW_FOREVER);
}

void fw_slabs_forget(void) {
    __builtin_memset(&process, 0, sizeof process);
    own_arena = NULL;
    fw_this_slab_cache = NULL;
}

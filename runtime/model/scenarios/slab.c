/* base/slab.c on its own: threads allocate and free each other's blocks, while the last keeper
 * goes. A block that two have at once shows as a race, and a slab that is lost as a leak. */
#include "base/slab.h"
#include "scenarios/scenario.h"

enum { BLOCKS = 6 };

static int *made_earlier[2][BLOCKS];

static int *make(void) {
    int *block = fw_block_allocate(sizeof *block);
    *block = 1;
    return block;
}

static void *free_and_make(void *blocks) {
    fw_slab_cache cache = {};
    if (model_choose(2)) fw_this_slab_cache = &cache;
    for (int **each = blocks; each < (int **)blocks + BLOCKS; each++) {
        int *another = model_choose(2) ? make() : NULL;
        CHECK(--**each == 0);
        fw_block_free(*each);
        if (another) fw_block_free(another);
    }
    fw_this_slab_cache = NULL;
    fw_slab_cache_flush(&cache);
    return NULL;
}

SCENARIO(slab_blocks_have_one_user, 10000) {
    fw_slab_keeper keeper = {};
    fw_slabs_add_keeper(&keeper);
    for (int i = 0; i < 2 * BLOCKS; i++) made_earlier[i % 2][i / 2] = make();
    fw_thread others[] = {spawn(free_and_make, made_earlier[0]),
                          spawn(free_and_make, made_earlier[1])};
    while (model_choose(32) != 0) fw_yield();
    fw_slabs_remove_keeper(&keeper);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
}

/* The heap behind timers and keyed queues, against a search of all its members. */
#include "check.h"
#include "queues/heap.h"

#include <stdlib.h>

enum { MEMBERS = 200, STEPS = 200000 / SLOWDOWN };

static struct member {
    fw_heap_node node;
    int64_t key;
    int arrival;
} members[MEMBERS];

static struct member *least_member(void) {
    struct member *least = NULL;
    for (struct member *each = members; each < members + MEMBERS; each++)
        if (each->node.position && (!least || each->key < least->key ||
                                    (each->key == least->key && each->arrival < least->arrival)))
            least = each;
    return least;
}

static int64_t any_key(unsigned *seed, int range) {
    int draw = rand_r(seed) % range;
    return draw == 0 ? INT64_MIN : draw == 1 ? INT64_MAX : draw - range / 2;
}

TEST(the_first_member_is_the_least_and_then_the_oldest) {
    fw_heap heap = {0};
    unsigned seed = 1;
    for (int step = 0; step < STEPS || heap.count > 0; step++) {
        int phase = step / 1000; /* it fills and empties, with many ties or few */
        bool adds = step < STEPS && rand_r(&seed) % 8 < (phase % 2 ? 1 : 6);
        struct member *chosen = &members[rand_r(&seed) % MEMBERS];
        if (adds && !chosen->node.position) {
            *chosen = (struct member){{0}, any_key(&seed, phase % 3 ? 1000 : 5), step};
            CHECK(fw_heap_reserve(&heap, 1));
            fw_heap_insert(&heap, &chosen->node, chosen->key);
        } else if (!adds && chosen->node.position) {
            fw_heap_remove(&heap, &chosen->node);
        } else if (heap.count > 0 && rand_r(&seed) % (1 + phase % 5 * 4) == 0) {
            struct member *least = least_member();
            CHECK_EQUAL(fw_heap_first(&heap)->key, least->key);
            if (step % 2) CHECK(fw_heap_pop(&heap) == &least->node);
        }
    }
    CHECK(least_member() == NULL);
    fw_heap_free(&heap);
}

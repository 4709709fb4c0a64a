#include "queues/heap.h"

#include "base/memory.h"

#include <stdlib.h>

/* Four children halve the depth, and with it the cache misses of a large heap. */
enum { CHILDREN = 4, FIRST_ROOM = 16 };

/* Popping one gap costs about as much as sweeping over this many entries. */
enum { POP_COST = 16 };

static bool precedes(const fw_heap_entry *a, const fw_heap_entry *b) {
    return a->key != b->key ? a->key < b->key : a->arrival < b->arrival;
}

static void place(fw_heap *heap, size_t index, fw_heap_entry entry) {
    heap->entries[index] = entry;
    if (entry.node) entry.node->position = index + 1;
}

/* Each of these places `entry`, at `index` or as far from it as the order needs. */
static void sift_up(fw_heap *heap, size_t index, fw_heap_entry entry) {
    while (index > 0) {
        size_t parent = (index - 1) / CHILDREN;
        if (!precedes(&entry, &heap->entries[parent])) break;
        place(heap, index, heap->entries[parent]);
        index = parent;
    }
    place(heap, index, entry);
}

static void sift_down(fw_heap *heap, size_t index, fw_heap_entry entry) {
    for (size_t first; (first = index * CHILDREN + 1) < heap->length;) {
        size_t least = first;
        for (size_t child = first + 1; child < first + CHILDREN && child < heap->length; child++)
            if (precedes(&heap->entries[child], &heap->entries[least])) least = child;
        if (!precedes(&heap->entries[least], &entry)) break;
        place(heap, index, heap->entries[least]);
        index = least;
    }
    place(heap, index, entry);
}

static void drop_top(fw_heap *heap) {
    if (--heap->length > 0) sift_down(heap, 0, heap->entries[heap->length]);
}

static size_t gaps(const fw_heap *heap) {
    return heap->length - heap->count;
}

static void close_gaps(fw_heap *heap) {
    size_t kept = 0;
    for (size_t index = 0; index < heap->length; index++) {
        heap->entries[kept] = heap->entries[index];
        kept += heap->entries[kept].node != NULL;
    }
    heap->length = kept;
    while (kept-- > 0) sift_down(heap, kept, heap->entries[kept]);
}

bool fw_heap_reserve(fw_heap *heap, size_t more) {
    size_t needed = heap->length + more;
    if (needed <= heap->room) return true;
    if (needed > SIZE_MAX / 2 / sizeof *heap->entries) return false;
    size_t room = needed < FIRST_ROOM ? FIRST_ROOM : 2 * needed;
    fw_heap_entry *entries = realloc(heap->entries, room * sizeof *entries);
    if (!entries) return false;
    heap->entries = entries;
    heap->room = room;
    return true;
}

void fw_heap_insert(fw_heap *heap, fw_heap_node *node, int64_t key) {
    heap->count++;
    sift_up(heap, heap->length++, (fw_heap_entry){key, heap->arrivals++, node});
}

const fw_heap_entry *fw_heap_first(fw_heap *heap) {
    if (!heap->entries[0].node && gaps(heap) > heap->length / POP_COST) close_gaps(heap);
    while (!heap->entries[0].node) drop_top(heap);
    return heap->entries;
}

fw_heap_node *fw_heap_pop(fw_heap *heap) {
    fw_heap_node *node = fw_heap_first(heap)->node;
    node->position = 0;
    heap->count--;
    drop_top(heap);
    return node;
}

void fw_heap_remove(fw_heap *heap, fw_heap_node *node) {
    heap->entries[node->position - 1].node = NULL;
    node->position = 0;
    heap->count--;
    if (gaps(heap) > 2 * heap->count) close_gaps(heap);
}

void fw_heap_shrink(fw_heap *heap, size_t more) {
    size_t size = sizeof *heap->entries;
    if (heap->room * size <= FW_KEPT_BYTES || heap->length + more > heap->room / 8) return;
    fw_heap_entry *entries = realloc(heap->entries, heap->room / 4 * size);
    if (!entries) return;
    heap->entries = entries;
    heap->room /= 4;
}

void fw_heap_free(fw_heap *heap) {
    free(heap->entries);
}

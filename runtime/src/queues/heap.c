#include "queues/heap.h"

#include <stdlib.h>

/* Four children halve the depth, and with it the cache misses of a large heap. */
enum { CHILDREN = 4, FIRST_ROOM = 16 };

static bool precedes(const fw_heap_entry *a, const fw_heap_entry *b) {
    return a->key != b->key ? a->key < b->key : a->arrival < b->arrival;
}

static void place(fw_heap *heap, size_t index, const fw_heap_entry *entry) {
    heap->entries[index] = *entry;
    entry->node->position = index + 1;
}

/* Each of these moves a hole towards where `entry` belongs, and returns where it stopped. */
static size_t sift_up(fw_heap *heap, size_t hole, const fw_heap_entry *entry) {
    while (hole > 0) {
        size_t parent = (hole - 1) / CHILDREN;
        if (!precedes(entry, &heap->entries[parent])) break;
        place(heap, hole, &heap->entries[parent]);
        hole = parent;
    }
    return hole;
}

static size_t sift_down(fw_heap *heap, size_t hole, const fw_heap_entry *entry) {
    for (size_t first; (first = hole * CHILDREN + 1) < heap->count;) {
        size_t least = first;
        for (size_t child = first + 1; child < first + CHILDREN && child < heap->count; child++)
            if (precedes(&heap->entries[child], &heap->entries[least])) least = child;
        if (!precedes(&heap->entries[least], entry)) break;
        place(heap, hole, &heap->entries[least]);
        hole = least;
    }
    return hole;
}

bool fw_heap_reserve(fw_heap *heap, size_t count) {
    if (count <= heap->room) return true;
    if (count > SIZE_MAX / 2 / sizeof *heap->entries) return false;
    size_t room = count < FIRST_ROOM ? FIRST_ROOM : 2 * count;
    fw_heap_entry *entries = realloc(heap->entries, room * sizeof *entries);
    if (!entries) return false;
    heap->entries = entries;
    heap->room = room;
    return true;
}

void fw_heap_insert(fw_heap *heap, fw_heap_node *node, int64_t key) {
    fw_heap_entry entry = {key, heap->arrivals++, node};
    place(heap, sift_up(heap, heap->count++, &entry), &entry);
}

void fw_heap_remove(fw_heap *heap, fw_heap_node *node) {
    size_t hole = node->position - 1;
    node->position = 0;
    if (hole == --heap->count) return;
    fw_heap_entry last = heap->entries[heap->count];
    size_t higher = sift_up(heap, hole, &last);
    place(heap, higher != hole ? higher : sift_down(heap, hole, &last), &last);
}

void fw_heap_free(fw_heap *heap) {
    free(heap->entries);
}

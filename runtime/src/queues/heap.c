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
    for (size_t first; (first = index * CHILDREN + 1) < heap->sorted;) {
        size_t least = first;
        for (size_t child = first + 1; child < first + CHILDREN && child < heap->sorted; child++)
            if (precedes(&heap->entries[child], &heap->entries[least])) least = child;
        if (!precedes(&heap->entries[least], &entry)) break;
        place(heap, index, heap->entries[least]);
        index = least;
    }
    place(heap, index, entry);
}

static void drop_top(fw_heap *heap) {
    if (--heap->sorted > 0) sift_down(heap, 0, heap->entries[heap->sorted]);
    if (--heap->length > heap->sorted) place(heap, heap->sorted, heap->entries[heap->length]);
}

static void append_unsorted(fw_heap *heap, fw_heap_entry entry) {
    if (heap->length == heap->sorted || entry.key < heap->least_unsorted)
        heap->least_unsorted = entry.key;
    place(heap, heap->length++, entry);
}

static void sort_rest(fw_heap *heap) {
    for (size_t index = heap->sorted; index < heap->length; index++)
        if (heap->entries[index].node) sift_up(heap, heap->sorted++, heap->entries[index]);
    heap->length = heap->sorted;
}

static bool is_top_least(const fw_heap *heap) {
    return heap->sorted == heap->length ||
           (heap->sorted > 0 && heap->entries[0].key < heap->least_unsorted);
}

static size_t gaps(const fw_heap *heap) {
    return heap->length - heap->count;
}

static void close_gaps(fw_heap *heap) {
    size_t length = heap->length;
    heap->length = heap->sorted = 0;
    for (size_t index = 0; index < length; index++)
        if (heap->entries[index].node) append_unsorted(heap, heap->entries[index]);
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

/* Leaving such a key unsorted would bring the sorting of all the rest much nearer. */
static bool is_nearer_the_top(const fw_heap *heap, int64_t key) {
    return heap->sorted > 0 && heap->sorted < heap->length &&
           key < heap->entries[0].key / 2 + heap->least_unsorted / 2;
}

void fw_heap_insert(fw_heap *heap, fw_heap_node *node, int64_t key) {
    fw_heap_entry entry = {key, heap->arrivals++, node};
    heap->count++;
    if (!is_nearer_the_top(heap, key)) {
        append_unsorted(heap, entry);
        return;
    }
    place(heap, heap->length++, heap->entries[heap->sorted]);
    sift_up(heap, heap->sorted++, entry);
}

const fw_heap_entry *fw_heap_first(fw_heap *heap) {
    if (!heap->entries[0].node && gaps(heap) > heap->length / POP_COST) close_gaps(heap);
    for (;; drop_top(heap)) {
        if (!is_top_least(heap)) sort_rest(heap);
        if (heap->entries[0].node) return heap->entries;
    }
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

/* A min-heap that is first in, first out among equal keys. Removing a member from the middle takes
 * constant time: it leaves a gap, and gaps are closed together once there are many. Members that
 * cannot be first yet are left unsorted, since most timeouts are removed long before they could be.
 * Zero is empty. The caller provides any locking. */
#ifndef FW_QUEUES_HEAP_H
#define FW_QUEUES_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Embed one in each member. */
typedef struct fw_heap_node {
    size_t position; /* the entry's index plus one; 0 outside the heap */
} fw_heap_node;

typedef struct fw_heap_entry {
    int64_t key;
    uint64_t arrival;   /* breaks ties; 64 bits last for centuries */
    fw_heap_node *node; /* NULL in a gap */
} fw_heap_entry;

typedef struct fw_heap {
    fw_heap_entry *entries;
    size_t count;           /* members */
    size_t length;          /* members and gaps */
    size_t sorted;          /* the entries that form the heap; the rest are in no order */
    int64_t least_unsorted; /* no key among the rest is less */
    size_t room;
    uint64_t arrivals;
} fw_heap;

/* Makes room for `more` insertions. False if memory ran out. */
bool fw_heap_reserve(fw_heap *heap, size_t more);

/* Needs room. */
void fw_heap_insert(fw_heap *heap, fw_heap_node *node, int64_t key);

/* The least member. Both need one. */
const fw_heap_entry *fw_heap_first(fw_heap *heap);
fw_heap_node *fw_heap_pop(fw_heap *heap);

void fw_heap_remove(fw_heap *heap, fw_heap_node *node);

/* Gives back memory that is far more than the members and `more` insertions need. */
void fw_heap_shrink(fw_heap *heap, size_t more);
void fw_heap_free(fw_heap *heap);

#endif

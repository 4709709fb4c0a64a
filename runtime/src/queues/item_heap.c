#include "queues/item_heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct item_node {
    fw_link link; /* in by_age or in spare */
    fw_heap_node in_heap;
    unsigned char item[];
} item_node;

static item_node *node_of(fw_link *link) {
    return FW_CONTAINER_OF(link, item_node, link);
}

static item_node *owner_of(fw_heap_node *in_heap) {
    return FW_CONTAINER_OF(in_heap, item_node, in_heap);
}

static void recycle(fw_item_heap *heap, item_node *node) {
    fw_list_remove(&heap->by_age, &node->link);
    fw_list_append(&heap->spare, &node->link);
}

bool fw_item_heap_push(fw_item_heap *heap, const void *item, int64_t key) {
    if (!fw_heap_reserve(&heap->by_key, 1)) return false;
    item_node *node = heap->spare.first ? node_of(fw_list_pop(&heap->spare))
                                        : malloc(sizeof *node + heap->item_size);
    if (!node) return false;
    memcpy(node->item, item, heap->item_size);
    fw_list_append(&heap->by_age, &node->link);
    fw_heap_insert(&heap->by_key, &node->in_heap, key);
    return true;
}

const void *fw_item_heap_first(fw_item_heap *heap) {
    return owner_of(fw_heap_first(&heap->by_key)->node)->item;
}

void fw_item_heap_drop_first(fw_item_heap *heap) {
    recycle(heap, owner_of(fw_heap_pop(&heap->by_key)));
}

static bool drop_if_equal(fw_item_heap *heap, fw_link *link, const void *item) {
    item_node *node = node_of(link);
    if (memcmp(node->item, item, heap->item_size) != 0) return false;
    fw_heap_remove(&heap->by_key, &node->in_heap);
    recycle(heap, node);
    return true;
}

bool fw_item_heap_remove(fw_item_heap *heap, const void *item) {
    fw_link *older = heap->by_age.first, *newer = heap->by_age.last;
    for (size_t seen = 0; seen < heap->by_key.count; seen += 2) {
        if (drop_if_equal(heap, older, item) || drop_if_equal(heap, newer, item)) return true;
        older = older->next;
        newer = newer->previous;
    }
    return false;
}

static void free_nodes(fw_list *nodes) {
    for (fw_link *link = nodes->first, *next; link; link = next) {
        next = link->next;
        free(node_of(link));
    }
}

void fw_item_heap_free(fw_item_heap *heap) {
    free_nodes(&heap->by_age);
    free_nodes(&heap->spare);
    fw_heap_free(&heap->by_key);
}

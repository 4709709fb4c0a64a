#include "queues/item_heap.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct item_node {
    fw_link link; /* in a bucket or in spare */
    fw_heap_node in_heap;
    unsigned char item[];
} item_node;

static item_node *node_of(fw_link *link) {
    return FW_CONTAINER_OF(link, item_node, link);
}

static item_node *owner_of(fw_heap_node *in_heap) {
    return FW_CONTAINER_OF(in_heap, item_node, in_heap);
}

static size_t bucket_count(const fw_item_heap *heap) {
    return (size_t)1 << heap->bucket_bits;
}

/* Multiplying by 2^64 over the golden ratio carries every bit into the top ones. */
static fw_list *bucket_for(fw_item_heap *heap, const void *item) {
    if (!heap->buckets) return &heap->only_bucket;
    uint64_t hash = 0;
    for (size_t i = 0; i < heap->item_size; i++)
        hash = (hash ^ ((const unsigned char *)item)[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return &heap->buckets[hash >> (64 - heap->bucket_bits)];
}

/* If memory runs out the table stays as it is, and only gets slower. */
static void enlarge_table(fw_item_heap *heap) {
    unsigned bits = 64 - (unsigned)__builtin_clzll(heap->by_key.count);
    fw_list *buckets = calloc((size_t)1 << bits, sizeof *buckets);
    if (!buckets) return;
    free(heap->buckets);
    heap->buckets = buckets;
    heap->bucket_bits = bits;
    for (size_t i = 0; i < heap->by_key.length; i++) {
        fw_heap_node *member = heap->by_key.entries[i].node;
        if (member)
            fw_list_append(bucket_for(heap, owner_of(member)->item), &owner_of(member)->link);
    }
}

static size_t node_size(const fw_item_heap *heap) {
    return sizeof(item_node) + heap->item_size;
}

static void recycle(fw_item_heap *heap, item_node *node) {
    fw_list_remove(bucket_for(heap, node->item), &node->link);
    if (heap->spare_bytes < FW_KEPT_BYTES) {
        heap->spare_bytes += node_size(heap);
        fw_list_append(&heap->spare, &node->link);
    } else {
        free(node);
    }
    fw_heap_shrink(&heap->by_key, 0);
    if (heap->by_key.count > 0 || !heap->buckets) return;
    free(heap->buckets);
    heap->buckets = NULL;
    heap->bucket_bits = 0;
    heap->only_bucket = (fw_list){NULL, NULL};
}

static item_node *obtain_node(fw_item_heap *heap) {
    if (!heap->spare.first) return malloc(node_size(heap));
    heap->spare_bytes -= node_size(heap);
    return node_of(fw_list_pop(&heap->spare));
}

bool fw_item_heap_push(fw_item_heap *heap, const void *item, int64_t key) {
    if (!fw_heap_reserve(&heap->by_key, 1)) return false;
    item_node *node = obtain_node(heap);
    if (!node) return false;
    memcpy(node->item, item, heap->item_size);
    fw_list_append(bucket_for(heap, item), &node->link);
    fw_heap_insert(&heap->by_key, &node->in_heap, key);
    return true;
}

const void *fw_item_heap_first(fw_item_heap *heap) {
    return owner_of(fw_heap_first(&heap->by_key)->node)->item;
}

void fw_item_heap_drop_first(fw_item_heap *heap) {
    recycle(heap, owner_of(fw_heap_pop(&heap->by_key)));
}

bool fw_item_heap_remove(fw_item_heap *heap, const void *item) {
    if (heap->by_key.count > 2 * bucket_count(heap)) enlarge_table(heap);
    for (fw_link *link = bucket_for(heap, item)->first; link; link = link->next) {
        item_node *node = node_of(link);
        if (memcmp(node->item, item, heap->item_size) != 0) continue;
        fw_heap_remove(&heap->by_key, &node->in_heap);
        recycle(heap, node);
        return true;
    }
    return false;
}

void fw_item_heap_free(fw_item_heap *heap) {
    for (size_t i = 0; i < heap->by_key.length; i++)
        if (heap->by_key.entries[i].node) free(owner_of(heap->by_key.entries[i].node));
    for (fw_link *link; (link = fw_list_pop(&heap->spare));) free(node_of(link));
    free(heap->buckets);
    fw_heap_free(&heap->by_key);
}

/* Scratch is a hash table from workers to their copies, which only grows and takes no lock. */
#include <forkwise/scratch.h>

#include "base/callback.h"
#include "base/memory.h"
#include "base/system.h"
#include "pool/visit.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKET_BITS = 8, BUCKETS = 1 << BUCKET_BITS };

/* Constant once it is in a bucket. It follows its copy in one block, on a line of its own. */
typedef struct entry {
    const void *worker;
    void *copy;
    struct entry *next;
} entry;

struct fw_scratch {
    fw_scratch_type type; /* with whole cache lines for its size and alignment */
    void *context;
    FW_ATOMIC(entry *) buckets[BUCKETS];
};

static size_t round_up(size_t size, size_t alignment) {
    return (size + alignment - 1) & -alignment;
}

fw_status fw_scratch_create(fw_scratch **scratch, const fw_scratch_type *type, void *context) {
    if (!scratch) return FW_NULL_ARGUMENT;
    *scratch = NULL;
    if (!type) return FW_NULL_ARGUMENT;
    if (type->alignment & (type->alignment - 1)) return FW_BAD_ALIGNMENT;
    if (type->size == 0 || type->size > PTRDIFF_MAX / 2 || type->alignment > PTRDIFF_MAX / 2)
        return FW_BAD_SIZE;
    fw_scratch *self = fw_allocate_lines(sizeof *self);
    if (!self) return FW_NO_MEMORY;
    self->type = *type;
    self->type.size = round_up(type->size, FW_CACHE_LINE);
    if (type->alignment < FW_CACHE_LINE) self->type.alignment = FW_CACHE_LINE;
    self->context = context;
    *scratch = self;
    return FW_OK;
}

/* The acquire pairs with the releases in add_copy, of this entry and of those behind it. */
static entry *first_in(fw_scratch *self, size_t bucket) {
    return fw_load(&self->buckets[bucket], FW_ACQUIRE);
}

__attribute__((noinline)) static void *add_copy(fw_scratch *self, size_t bucket,
                                                const void *worker) {
    const fw_scratch_type *type = &self->type;
    char *copy =
        aligned_alloc(type->alignment, round_up(type->size + sizeof(entry), type->alignment));
    if (!copy) return NULL;
    memset(copy, 0, type->size);
    bool is_ready = true;
    if (type->init) FW_CALLBACK(is_ready = type->init(self->context, copy));
    if (!is_ready) {
        free(copy);
        return NULL;
    }
    entry *added = (void *)(copy + type->size);
    *added = (entry){worker, copy, NULL};
    while (
        !fw_compare_exchange(&self->buckets[bucket], &added->next, added, FW_RELEASE, FW_RELAXED))
        continue;
    return copy;
}

void *fw_scratch_get(fw_scratch *scratch) {
    if (!scratch) return NULL;
    const void *worker = fw_worker_identity();
    size_t bucket = (uintptr_t)worker * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS);
    for (const entry *at = first_in(scratch, bucket); at; at = at->next)
        if (at->worker == worker) return at->copy;
    return add_copy(scratch, bucket, worker);
}

fw_status fw_scratch_visit(fw_scratch *scratch, fw_copy_function *visit, void *context) {
    if (!scratch || !visit) return FW_NULL_ARGUMENT;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        for (const entry *at = first_in(scratch, bucket), *next; at; at = next) {
            next = at->next; /* the visit may free the entry */
            FW_CALLBACK(visit(context, at->copy));
        }
    }
    return FW_OK;
}

static void destroy_copy(void *scratch, void *copy) {
    const fw_scratch *self = scratch;
    if (self->type.destroy) self->type.destroy(self->context, copy);
    free(copy);
}

void fw_scratch_destroy(fw_scratch *scratch) {
    fw_scratch_visit(scratch, destroy_copy, scratch);
    free(scratch);
}

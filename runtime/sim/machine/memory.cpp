// Stands in for base/memory.c, for the C library's allocator (whose names the build changes), and
// for thread-local storage.
#include "machine/memory.hpp"

#include "machine/threads.hpp"
#include "programs/host.h"
#include "seam/implement.hpp"

extern "C" {
#include "base/memory.h"
#include "base/system.h"
}

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

namespace sim {
namespace {

constexpr size_t page = 4096, granule = 16, heap_step = size_t(1) << 20, locals_size = page;

size_t round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

uintptr_t unmapped = arena_begin;
std::map<uintptr_t, Block> blocks;

// As in the usual allocators, a thread packs its blocks together, and reuses what it has freed.
struct Heap {
    uintptr_t next, end;
    std::unordered_map<size_t, std::vector<void *>> freed; // by size
};
std::array<Heap, most_threads> heaps;

struct Locals {
    char *storage;
    std::array<bool, locals_size> is_initialised; // by offset
};
std::array<Locals, most_threads> locals;
size_t locals_used = granule; // 0 is the place of a variable that has none yet

uintptr_t map_anonymous(size_t size) {
    size = round_up(size, page);
    uintptr_t begin = unmapped;
    unmapped += size + page;                        // the gap catches an overflow
    auto *wanted = reinterpret_cast<void *>(begin); // NOLINT(performance-no-int-to-ptr)
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (unmapped > arena_end || mmap(wanted, size, PROT_READ | PROT_WRITE, flags, -1, 0) != wanted)
        host_fail("the simulated machine is out of address space");
    madvise(wanted, size, MADV_NOHUGEPAGE);
    return begin;
}

void *record(const Block &block) {
    blocks[block.begin] = block;
    return reinterpret_cast<void *>(block.begin); // NOLINT(performance-no-int-to-ptr)
}

void *allocate(size_t size, size_t alignment, const void *code) {
    spend(from_ns(costs.allocation));
    Heap &heap = heaps[size_t(self->index)];
    size = round_up(std::max(size, size_t(1)), alignment);
    std::vector<void *> &freed = heap.freed[size];
    uintptr_t begin = freed.empty() ? 1 : reinterpret_cast<uintptr_t>(freed.back());
    if (begin % alignment == 0) {
        freed.pop_back();
    } else if (begin = round_up(heap.next, alignment); begin + size <= heap.end) {
        heap.next = begin + size;
    } else {
        begin = map_anonymous(size + heap_step);
        heap.next = begin + size;
        heap.end = heap.next + heap_step;
    }
    return record({begin, size, Owner::allocation, code});
}

size_t size_of(const void *block) {
    return blocks.at(reinterpret_cast<uintptr_t>(block)).size;
}

} // namespace

void *map_pages(size_t size, Owner owner, const void *code) {
    return record({map_anonymous(size), size, owner, code});
}

Block block_at(uintptr_t address) {
    if (address < arena_begin) return {address, 1, Owner::static_variable, nullptr};
    return std::prev(blocks.upper_bound(address))->second;
}

} // namespace sim

using namespace sim;

extern "C" {

void *fw_allocate_lines(size_t size) {
    return model_memset(allocate(size, FW_CACHE_LINE, __builtin_return_address(0)), 0, size);
}

void *fw_reserve_pages(size_t size) {
    return map_pages(size, Owner::allocation, __builtin_return_address(0));
}

void fw_release_pages(void *pages, size_t size) {
    if (pages) madvise(pages, size, MADV_DONTNEED);
}

void fw_discard_pages(void *, size_t) {}

void *model_malloc(size_t size) {
    return allocate(size, granule, __builtin_return_address(0));
}

void *model_calloc(size_t count, size_t size) {
    return model_memset(allocate(count * size, granule, __builtin_return_address(0)), 0,
                        count * size);
}

void model_free(void *block) {
    if (!block) return;
    spend(from_ns(costs.allocation));
    heaps[size_t(self->index)].freed[size_of(block)].push_back(block);
}

void *model_realloc(void *old, size_t size) {
    void *block = allocate(size, granule, __builtin_return_address(0));
    if (old) model_memmove(block, old, std::min(size, size_of(old)));
    model_free(old);
    return block;
}

// A thread's variables lie side by side, as real ones do, in the order of their first use.
void *model_thread_local(model::ThreadLocal *variable) {
    if (!variable->place) {
        variable->place = round_up(locals_used, variable->alignment);
        locals_used = variable->place + variable->size;
        if (locals_used > locals_size) host_fail("too much thread-local storage");
    }
    Locals &own = locals[size_t(self->index)];
    if (!own.is_initialised[variable->place]) {
        if (!own.storage)
            own.storage =
                static_cast<char *>(map_pages(locals_size, Owner::thread_locals, nullptr));
        if (variable->initial_value)
            memcpy(own.storage + variable->place, variable->initial_value, variable->size);
        own.is_initialised[variable->place] = true;
    }
    return own.storage + variable->place;
}
}

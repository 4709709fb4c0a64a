// The checked code's memory: base/memory.h, the C library's memory functions (which the build
// renames), and static variables. No address is reused within an execution.
#include "checker/execution.hpp"

extern "C" {
#include "base/memory.h"

extern char __start_model_statics[], __stop_model_statics[];
}

namespace model {
namespace {

constexpr size_t line = 128, line_count = 1 << 13;
alignas(line) std::array<char, line * line_count> arena;
std::array<size_t, line_count> size_at; // by a block's first line
std::array<bool, line_count> is_line_freed;
size_t used_lines, live_blocks;

size_t line_of(const void *address) {
    return (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(&arena)) / line;
}

size_t lines_for(size_t size) {
    return size / line + 1;
}

} // namespace

void begin_heap() {
    std::fill_n(arena.begin(), used_lines * line, 0);
    std::fill_n(is_line_freed.begin(), used_lines, false);
    used_lines = live_blocks = 0;
    std::fill(__start_model_statics, __stop_model_statics, 0);
}

void end_heap() {
    if (live_blocks > 0) rl::ctx().fail_test("", rl::test_result_memory_leak, RL_INFO);
}

void *allocate(size_t size) {
    size_t first = used_lines;
    RL_ASSERT(first + lines_for(size) <= line_count);
    used_lines += lines_for(size);
    live_blocks++;
    size_at[first] = size;
    return &arena[first * line];
}

void release(void *block, const void *code) {
    if (!block) return;
    if (is_freed(block)) rl::ctx().fail_test("", rl::test_result_double_free, RL_INFO);
    size_t size = size_at.at(line_of(block));
    touch_for_free(block, size, code);
    std::fill_n(&is_line_freed[line_of(block)], lines_for(size), true);
    live_blocks--;
}

bool is_freed(const void *address) {
    return line_of(address) < line_count && is_line_freed[line_of(address)];
}

} // namespace model

using namespace model;

extern "C" {

void *fw_allocate_lines(size_t size) {
    return allocate(size);
}

void *fw_reserve_pages(size_t size) {
    return allocate(size);
}

void fw_release_pages(void *pages, size_t) {
    release(pages, __builtin_return_address(0));
}

void fw_discard_pages(void *, size_t) {}

void *model_malloc(size_t size) {
    return memset(allocate(size), 0xa5, size);
}

void *model_calloc(size_t count, size_t size) {
    return allocate(count * size);
}

void model_free(void *block) {
    release(block, __builtin_return_address(0));
}

void *model_realloc(void *old, size_t size) {
    void *block = model_malloc(size);
    if (old) memcpy(block, old, std::min(size, size_at.at(line_of(old))));
    release(old, __builtin_return_address(0));
    return block;
}
}

#include "support.hpp"

#include <cstdlib>

static thread_local long count;

long allocations() {
    return count;
}

// ThreadSanitizer's library defines these itself.
#ifndef __SANITIZE_THREAD__
void *operator new(std::size_t size) {
    count++;
    void *memory = std::malloc(size ? size : 1);
    if (!memory) throw std::bad_alloc();
    return memory;
}

void *operator new(std::size_t size, const std::nothrow_t &) noexcept {
    count++;
    return std::malloc(size ? size : 1);
}

[[gnu::noinline]] void operator delete(void *memory) noexcept {
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void *memory, std::size_t) noexcept {
    std::free(memory);
}

TEST(allocations_are_counted) {
    const long before = allocations();
    ::operator delete(::operator new(1));
    CHECK_EQUAL(allocations(), before + 1);
}
#endif

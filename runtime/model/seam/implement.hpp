// What every implementation of seam.h needs.
#pragma once

#include "seam/seam.h"

#include <cstring>

namespace model {

// What the compiler's emulated thread-local storage passes for each variable.
struct ThreadLocal {
    size_t size, alignment;
    size_t place; // for the implementation; starts as 0
    const void *initial_value;
};

inline uint64_t word_at(const void *address, size_t size) {
    uint64_t word = 0;
    memcpy(&word, address, size); // little-endian
    return word;
}

inline uint64_t modified(model_operation operation, uint64_t value, uint64_t operand) {
    switch (operation) {
    case MODEL_ADD:
        return value + operand;
    case MODEL_SUB:
        return value - operand;
    case MODEL_OR:
        return value | operand;
    case MODEL_AND:
        return value & operand;
    default:
        return operand;
    }
}

} // namespace model

// The build gives the C library's functions these names.
extern "C" {
void *model_memset(void *target, int byte, size_t size);
void *model_memmove(void *target, const void *source, size_t size);
}

// The runtime is compiled with ThreadSanitizer's instrumentation and linked with these in place of
// its library. They bring each plain access to touch(address, size, is_write, instruction).
#define MODEL_PLAIN_ACCESS(touch, name, size, is_write)              \
    extern "C" void __tsan_##name##size(const void *address) {       \
        touch(address, size, is_write, __builtin_return_address(0)); \
    }
#define MODEL_PLAIN_ACCESSES(touch, size)                  \
    MODEL_PLAIN_ACCESS(touch, read, size, false)           \
    MODEL_PLAIN_ACCESS(touch, write, size, true)           \
    MODEL_PLAIN_ACCESS(touch, unaligned_read, size, false) \
    MODEL_PLAIN_ACCESS(touch, unaligned_write, size, true)
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define MODEL_ALIAS(name, original) \
    extern "C" decltype(original) name __attribute__((alias(#original)));
// NOLINTEND(bugprone-macro-parentheses)
#define MODEL_BLOCK_ACCESSES(touch)                                              \
    void *model_memset(void *target, int byte, size_t size) {                    \
        touch(target, size, true, __builtin_return_address(0));                  \
        return memset(target, byte, size);                                       \
    }                                                                            \
    void *model_memmove(void *target, const void *source, size_t size) {         \
        touch(source, size, false, __builtin_return_address(0));                 \
        touch(target, size, true, __builtin_return_address(0));                  \
        return memmove(target, source, size);                                    \
    }                                                                            \
    MODEL_ALIAS(model_memcpy, model_memmove)                                     \
    MODEL_ALIAS(__tsan_memset, model_memset) /* clang 16 and later call these */ \
    MODEL_ALIAS(__tsan_memcpy, model_memmove)                                    \
    MODEL_ALIAS(__tsan_memmove, model_memmove)
#define MODEL_DEFINE_PLAIN_ACCESSES(touch) \
    MODEL_BLOCK_ACCESSES(touch)            \
    MODEL_PLAIN_ACCESSES(touch, 1)         \
    MODEL_PLAIN_ACCESSES(touch, 2)         \
    MODEL_PLAIN_ACCESSES(touch, 4)         \
    MODEL_PLAIN_ACCESSES(touch, 8)         \
    MODEL_PLAIN_ACCESSES(touch, 16)        \
    extern "C" void __tsan_init() {}       \
    extern "C" void __tsan_atomic_signal_fence(int) {}

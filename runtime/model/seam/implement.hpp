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
#define MODEL_DEFINE_PLAIN_ACCESSES(touch) \
    MODEL_PLAIN_ACCESSES(touch, 1)         \
    MODEL_PLAIN_ACCESSES(touch, 2)         \
    MODEL_PLAIN_ACCESSES(touch, 4)         \
    MODEL_PLAIN_ACCESSES(touch, 8)         \
    MODEL_PLAIN_ACCESSES(touch, 16)        \
    extern "C" void __tsan_init() {}       \
    extern "C" void __tsan_atomic_signal_fence(int) {}

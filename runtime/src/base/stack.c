#include "base/stack.h"

#include <forkwise/detail/api.h>

#include <pthread.h>

static FW_THREAD_LOCAL struct {
    void *lowest;
    size_t size;
} bounds;

__attribute__((noinline)) static void learn_bounds(void) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstack(&attributes, &bounds.lowest, &bounds.size);
    pthread_attr_destroy(&attributes);
}

fw_stack fw_stack_space(void) {
    if (!bounds.size) learn_bounds();
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bounds.lowest;
    return left < bounds.size ? (fw_stack){bounds.size, left} : (fw_stack){0, 0};
}

/* A thread's floating-point mode: rounding, flush to zero and traps, without the exception flags.
 * <fenv.h> would need libm, and takes many times as long. Only x86-64 and AArch64 are covered. */
#ifndef FW_BASE_FLOAT_MODE_H
#define FW_BASE_FLOAT_MODE_H

#include <stdint.h>

typedef uint32_t fw_float_mode;

#if defined(__x86_64__)

enum { FW_SSE_FLAGS = 0x3f };

/* The x87 control word, above the control bits of MXCSR. */
static inline fw_float_mode fw_float_mode_get(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint32_t)x87 << 16 | (__builtin_ia32_stmxcsr() & 0xffff & ~FW_SSE_FLAGS);
}

static inline void fw_float_mode_set(fw_float_mode mode) {
    uint16_t x87 = (uint16_t)(mode >> 16);
    __asm__ volatile("fldcw %0" : : "m"(x87));
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & FW_SSE_FLAGS) | (mode & 0xffff));
}

#elif defined(__aarch64__)

static inline fw_float_mode fw_float_mode_get(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return (fw_float_mode)mode;
}

static inline void fw_float_mode_set(fw_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode));
}

#else

static inline fw_float_mode fw_float_mode_get(void) {
    return 0;
}

static inline void fw_float_mode_set(fw_float_mode mode) {
    (void)mode;
}

#endif

/* Setting it is slow, so this looks first. Returns the mode to restore. */
static inline fw_float_mode fw_float_mode_swap(fw_float_mode mode) {
    fw_float_mode previous = fw_float_mode_get();
    if (mode != previous) fw_float_mode_set(mode);
    return previous;
}

#endif

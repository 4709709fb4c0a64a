#include "base/system.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The kernel's numbers, since a musl toolchain comes without the <linux/...> headers. */
enum { FUTEX_WAKE_PRIVATE = 1 | 128, FUTEX_WAIT_BITSET_PRIVATE = 9 | 128, FUTEX_ANY_BIT = -1 };
enum { MEMBARRIER_PRIVATE_EXPEDITED = 8, MEMBARRIER_REGISTER_PRIVATE_EXPEDITED = 16 };

int64_t fw_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * FW_SECOND + now.tv_nsec;
}

fw_instant fw_deadline(fw_duration timeout) {
    if (timeout <= 0) return 0;
    fw_instant deadline;
    if (timeout == FW_FOREVER || __builtin_add_overflow(fw_now(), timeout, &deadline))
        return FW_FOREVER;
    return deadline;
}

bool fw_deadline_passed(fw_instant deadline) {
    return deadline != FW_FOREVER && (deadline <= 0 || fw_now() >= deadline);
}

void fw_futex_wait(FW_ATOMIC(uint32_t) * word, uint32_t expected, fw_instant deadline) {
    struct timespec until = {.tv_sec = deadline / FW_SECOND, .tv_nsec = deadline % FW_SECOND};
    int callers_errno = errno;
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
            deadline == FW_FOREVER ? NULL : &until, NULL, FUTEX_ANY_BIT);
    errno = callers_errno;
}

void fw_futex_wake(FW_ATOMIC(uint32_t) * word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

bool fw_heavy_barrier_register(void) {
    return syscall(SYS_membarrier, MEMBARRIER_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

/* It takes microseconds while the process has one thread, and over 10 ms once it has more. */
__attribute__((constructor)) static void register_early(void) {
    int callers_errno = errno;
    fw_heavy_barrier_register();
    errno = callers_errno;
}

bool fw_heavy_barrier(void) {
    return syscall(SYS_membarrier, MEMBARRIER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

void fw_yield(void) {
    sched_yield();
}

#if defined(__x86_64__) || defined(__i386__)
#define PAUSE_INSTRUCTION "pause"
#elif defined(__aarch64__)
#define PAUSE_INSTRUCTION "isb" /* "yield" takes no time on most cores */
#else
#define PAUSE_INSTRUCTION ""
#endif

void fw_pause(unsigned count) {
    while (count-- > 0) __asm__ volatile(PAUSE_INSTRUCTION);
}

/* The seam for every atomic access. The model checker substitutes this header, and so runs the
 * shipped source. The builtins serve C and C++ alike, which <stdatomic.h> does not. */
#ifndef FORKWISE_DETAIL_ATOMIC_H
#define FORKWISE_DETAIL_ATOMIC_H

#define FW_ATOMIC(type) type

#define FW_RELAXED __ATOMIC_RELAXED
#define FW_ACQUIRE __ATOMIC_ACQUIRE
#define FW_RELEASE __ATOMIC_RELEASE
#define FW_ACQ_REL __ATOMIC_ACQ_REL
#define FW_SEQ_CST __ATOMIC_SEQ_CST

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
/* gcc optimises around its atomic builtins as it does around calls. On x86 a volatile access is the
 * same instruction, and leaves a recursive task a tenth faster. */
#define FW_VOLATILE_(atomic) (*(volatile __typeof__(*(atomic)) *)(atomic))
#define fw_load(atomic, order) \
    ((order) == FW_RELAXED ? FW_VOLATILE_(atomic) : __atomic_load_n(atomic, order))
#define fw_store(atomic, value, order)                                                \
    ((order) == FW_SEQ_CST ? __atomic_store_n(atomic, value, order) : __extension__({ \
        if ((order) == FW_RELEASE) fw_light_barrier();                                \
        FW_VOLATILE_(atomic) = (value);                                               \
        (void)0; /* C++20 deprecates using the assignment's value */                  \
    }))
#else
#define fw_load(atomic, order) __atomic_load_n(atomic, order)
#define fw_store(atomic, value, order) __atomic_store_n(atomic, value, order)
#endif

#define fw_exchange(atomic, value, order) __atomic_exchange_n(atomic, value, order)
#define fw_fetch_add(atomic, value, order) __atomic_fetch_add(atomic, value, order)
#define fw_fetch_sub(atomic, value, order) __atomic_fetch_sub(atomic, value, order)
#define fw_fetch_or(atomic, value, order) __atomic_fetch_or(atomic, value, order)
#define fw_fetch_and(atomic, value, order) __atomic_fetch_and(atomic, value, order)
#define fw_compare_exchange(atomic, expected, desired, order, failure_order) \
    __atomic_compare_exchange_n(atomic, expected, desired, 0, order, failure_order)

/* Orders a store before a later load. It never carries data, since ThreadSanitizer cannot see it.
 */
#define fw_full_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)

/* The free half of the asymmetric barrier: a full fence for whoever calls fw_heavy_barrier. */
#define fw_light_barrier() __atomic_signal_fence(__ATOMIC_SEQ_CST)

#endif

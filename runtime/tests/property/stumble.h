/* Included before every source of the runtime. A thread now and then stumbles just before an atomic
 * operation, which holds open the windows that otherwise last a few instructions. */
#ifndef FW_TESTS_STUMBLE_H
#define FW_TESTS_STUMBLE_H

#include <forkwise/detail/atomic.h>

void maybe_stumble(void);

/* A macro is not expanded within itself, so each of these ends in the compiler's builtin. */
#define __atomic_load_n(...) (maybe_stumble(), __atomic_load_n(__VA_ARGS__))
#define __atomic_store_n(...) (maybe_stumble(), __atomic_store_n(__VA_ARGS__))
#define __atomic_exchange_n(...) (maybe_stumble(), __atomic_exchange_n(__VA_ARGS__))
#define __atomic_compare_exchange_n(...) (maybe_stumble(), __atomic_compare_exchange_n(__VA_ARGS__))
#define __atomic_fetch_add(...) (maybe_stumble(), __atomic_fetch_add(__VA_ARGS__))
#define __atomic_fetch_sub(...) (maybe_stumble(), __atomic_fetch_sub(__VA_ARGS__))
#define __atomic_fetch_or(...) (maybe_stumble(), __atomic_fetch_or(__VA_ARGS__))
#define __atomic_fetch_and(...) (maybe_stumble(), __atomic_fetch_and(__VA_ARGS__))

#endif

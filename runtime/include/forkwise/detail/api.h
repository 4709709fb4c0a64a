/* Linkage and compiler hints shared by the public headers. */
#ifndef FORKWISE_DETAIL_API_H
#define FORKWISE_DETAIL_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define FW_EXTERN extern "C"
#define FW_NOEXCEPT noexcept
#else
#define FW_EXTERN extern
#define FW_NOEXCEPT
#endif

#define FW_API FW_EXTERN __attribute__((visibility("default")))
#define FW_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define FW_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define FW_LIKELY(test) __builtin_expect_with_probability(!!(test), 1, 0.999)
#define FW_UNLIKELY(test) __builtin_expect_with_probability(!!(test), 0, 0.999)

/* Initial-exec keeps a thread-local access at one load in a shared object too. The loader has
 * little room for such storage, so the library keeps only a few words in it. */
#ifdef __GLIBC__
#define FW_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) __thread
#else
#define FW_THREAD_LOCAL __thread /* musl would refuse to dlopen it */
#endif

#endif

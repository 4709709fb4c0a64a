/* The library's threads. */
#ifndef FW_BASE_THREAD_H
#define FW_BASE_THREAD_H

#include <forkwise/status.h>

#include <pthread.h>

typedef pthread_t fw_thread;

/* Starts a thread with asynchronous signals blocked. A stack size of 0 is the system's. */
fw_status fw_thread_start(fw_thread *thread, size_t stack_size, void *(*routine)(void *),
                          void *arg);
void fw_thread_join(fw_thread thread);
fw_thread fw_thread_self(void);

/* Has `handler` called in the child of every fork(). */
void fw_thread_on_fork(void (*handler)(void));

/* Names the calling thread PREFIX-SUFFIX, cutting the prefix to fit. Failure is harmless. */
void fw_thread_name(const char *prefix, const char *suffix);

#endif

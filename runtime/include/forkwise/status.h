/* The one error type. A call that fails has no effect, unless its comment says otherwise. */
#ifndef FORKWISE_STATUS_H
#define FORKWISE_STATUS_H

#include <forkwise/detail/api.h>

/* New codes go at the end: the numbers are part of the binary interface. */
#define FW_STATUS_TABLE(X)                                                                        \
    X(FW_OK, "success")                                                                           \
    X(FW_TIMED_OUT, "the timeout passed first")                                                   \
    X(FW_STOPPED, "the waiting task or the loop was asked to stop")                               \
    X(FW_REJECTED, "the pool's queue is full")                                                    \
    X(FW_SHUT_DOWN, "the pool is shut down")                                                      \
    X(FW_CANCELLED, "the task was cancelled")                                                     \
    X(FW_DISCARDED, "the task was discarded because the pool's queue was full")                   \
    X(FW_STARVED, "the wait is for queued work that no thread of its pool can ever run")          \
    X(FW_CLOSED, "the queue is closed, or the group has completed")                               \
    X(FW_NO_MEMORY, "out of memory")                                                              \
    X(FW_NO_THREAD, "a thread could not be created")                                              \
    X(FW_OWN_WORKER, "a pool's own task cannot wait for the pool")                                \
    X(FW_INHERITED, "the handle belongs to the process that called fork()")                       \
    X(FW_NULL_ARGUMENT, "a required argument is NULL")                                            \
    X(FW_BAD_OPTIONS, "the options use a field that this version of the library does not have")   \
    X(FW_BAD_SCHEDULER, "there is no such scheduler")                                             \
    X(FW_BAD_THREADS, "thread counts need 1 <= threads <= max_threads <= 4096")                   \
    X(FW_BAD_SPARES, "max_spares is not between 0 and 4096")                                      \
    X(FW_BAD_STACK_SIZE, "the stack size is below 64 KiB")                                        \
    X(FW_BAD_SWITCH, "a switch is not FW_DEFAULT, FW_ON or FW_OFF")                               \
    X(FW_BAD_DURATION, "a duration is negative, or a period is zero")                             \
    X(FW_BAD_QUEUE, "the queue kind is unknown, or does not serve this purpose")                  \
    X(FW_BAD_CAPACITY, "an array queue needs a capacity, and a synchronous queue takes none")     \
    X(FW_BAD_POLICY, "the policy is unknown, or FW_CUSTOM lacks its on_full handler")             \
    X(FW_UNREACHABLE_MAXIMUM, "max_threads is above threads, but an unbounded queue never fills") \
    X(FW_NOTHING_TO_DISCARD, "discard-oldest needs a queue that holds tasks")                     \
    X(FW_NEEDS_CENTRAL, "only the central scheduler has queue kinds and grows on demand")         \
    X(FW_BAD_RANGE, "the range ends before it begins, or has more tiles than a size_t counts")    \
    X(FW_BAD_ACCUMULATOR, "the accumulator has a size of zero")                                   \
    X(FW_FAILED, "the task returned an error code")                                               \
    X(FW_SETTLED, "the outcome is decided already")                                               \
    X(FW_WRONG_TYPE, "the future does not come from the task that the call names")                \
    X(FW_NO_INPUTS, "the first of no futures would never come")                                   \
    X(FW_BAD_ERROR, "a failure needs an error code other than 0")                                 \
    X(FW_BAD_ITEM_SIZE, "the item size is not between 1 byte and 1 MiB")                          \
    X(FW_BAD_REPEAT, "the repeat is not fixed rate, with or without catching up, or fixed delay") \
    X(FW_BAD_SPLIT, "a loop takes a chunk size or a chunk count, but not both")                   \
    X(FW_BAD_BACKOFF, "a loop's back-off needs 0 < min_backoff <= max_backoff")                   \
    X(FW_BAD_ENDING, "the ending is not FW_FINISH_BATCH or FW_DRAIN_SOURCE")                      \
    X(FW_NOT_SHARED, "the pool was not acquired by name, or its last user has released it")       \
    X(FW_BAD_TUNING,                                                                              \
      "spin_us, victims, steal_batch, wake_fanout, join_helps or max_forks is out of range")      \
    X(FW_BAD_SIZE, "the size in bytes is zero, or larger than any object")                        \
    X(FW_BAD_ALIGNMENT, "the alignment is not a power of two")

#define FW_STATUS_NAME_(name, text) name,
typedef enum fw_status { FW_STATUS_TABLE(FW_STATUS_NAME_) } fw_status;

/* A static sentence that names the cause. Any thread. */
FW_API const char *fw_strerror(fw_status status);

#endif

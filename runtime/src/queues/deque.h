/* A growable ring of jobs with one producer and many consumers, after Chase and Lev. Zero is empty.
 * It is used in one of two ways: the producer pops the newest while others take the oldest one at a
 * time, or nobody pops and anyone takes the oldest in batches. */
#ifndef FW_QUEUES_DEQUE_H
#define FW_QUEUES_DEQUE_H

#include "base/system.h"
#include "queues/job.h"

typedef struct fw_deque {
    /* Indices only grow, apart from a pop, and may wrap. */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(size_t) head; /* consumers, by compare-and-swap */
    FW_ALIGNED(FW_CACHE_LINE) FW_ATOMIC(size_t) tail; /* the producer */
    FW_ATOMIC(struct fw_ring *) ring;                 /* the producer */
    size_t known_head; /* the producer's last look, which spares it the consumers' line */
} fw_deque;

void fw_deque_destroy(fw_deque *deque);

/* Producer. All or nothing; false when out of memory. Ends with a sequentially consistent store,
 * so the caller can go straight on to look for sleepers. */
bool fw_deque_push(fw_deque *deque, const fw_job *jobs, size_t count);

/* Producer. Makes sure that pushing `count` jobs will not fail. */
bool fw_deque_reserve(fw_deque *deque, size_t count);

/* Producer. How many of `count` jobs fit if the deque may hold `capacity`. */
size_t fw_deque_room(fw_deque *deque, size_t count, size_t capacity);

/* Producer. Takes the newest. */
bool fw_deque_pop(fw_deque *deque, fw_job *job);

/* Producer. Whether a pop that succeeds would return `job`. */
bool fw_deque_is_newest(fw_deque *deque, fw_job job);

/* Anyone. Takes the oldest half, rounded up, but at most `most`. Zero only if it was empty. */
size_t fw_deque_take(fw_deque *deque, fw_job *jobs, size_t most);

/* Anyone. Sequentially consistent, for a sleeper's last look. */
static inline size_t fw_deque_size(fw_deque *deque) {
    size_t head = fw_load(&deque->head, FW_SEQ_CST);
    ptrdiff_t size = (ptrdiff_t)(fw_load(&deque->tail, FW_SEQ_CST) - head);
    return size > 0 ? (size_t)size : 0;
}

#endif

/* All six kinds of queue: one lock, a store of items, and lists of waiting threads. A waiter's
 * partner does its copying for it, so a woken thread need not take the lock again, and nobody can
 * slip in ahead of it.
 *
 * The lock of an array or a linked queue is made of two, one at each end of its ring. While nobody
 * waits, a put or a take needs only one of them. */
#include "queues/blocking_queue.h"

#include "base/generation.h"
#include "base/memory.h"
#include "base/waiter.h"
#include "queues/due.h"
#include "queues/item_store.h"
#include "queues/ring_end.h"

#include <stdlib.h>

struct fw_queue {
    fw_lock lock; /* guards every field that changes, unless the ends' locks do */
    fw_queue_kind kind;
    unsigned generation;
    bool has_ends, is_closed;
    size_t capacity;        /* 0 if synchronous, SIZE_MAX without a bound */
    fw_list takers;         /* only while there is nothing to take */
    fw_list putters;        /* only while the store is full */
    fw_list transferrers;   /* senders whose item waits for a taker outside the store */
    const void *timekeeper; /* of a delay queue: the one taker that sleeps until an item is due */
    fw_item_store items;
    fw_ring_end back, front; /* every kind counts there the items that enter and leave its store */
};

/* After a fork() the lock and the waiters may belong to threads that are gone. */
static fw_status check(const fw_queue *queue, const void *item) {
    if (!queue || !item) return FW_NULL_ARGUMENT;
    return queue->generation == fw_generation ? FW_OK : FW_INHERITED;
}

/* A waiting call, on its thread's stack. Under the lock, until it is woken. */
typedef struct request {
    fw_link link;
    fw_parker parker;
    bool is_answered;
    fw_status answer;
    void *inbox;      /* a taker's */
    const void *item; /* a sender's */
    int64_t key;      /* a putter's */
    uint64_t turn;    /* a transferrer goes once this many items have departed */
} request;

/* As an answer to a delay queue's taker: the first item has changed. */
#define LOOK_AGAIN FW_REJECTED

/* A section under the lock. Threads are woken after it, to keep system calls out of it. */
typedef struct section {
    fw_queue *queue;
    fw_list answered;
} section;

static uint64_t departed(fw_queue *queue) {
    return fw_load(&queue->front.count, FW_RELAXED);
}

static size_t stored(fw_queue *queue) {
    return (size_t)(fw_load(&queue->back.count, FW_RELAXED) - departed(queue));
}

static void lock_ends(fw_queue *queue) {
    fw_lock_acquire(&queue->back.lock);
    fw_lock_acquire(&queue->front.lock);
    queue->items.ring.first = queue->front.slot;
    queue->items.ring.count = stored(queue) - queue->items.heap.by_key.count;
}

/* An item passes with one lock only if there is nobody to answer, and the ring can stay as it is.
 */
static void unlock_ends(fw_queue *queue) {
    const fw_item_ring *ring = &queue->items.ring;
    bool is_all_in_ring = queue->items.heap.by_key.count == 0;
    bool may_put = is_all_in_ring && !queue->takers.first && !queue->is_closed;
    bool may_take = is_all_in_ring && !queue->putters.first;
    size_t room = ring->slots < queue->capacity ? ring->slots : queue->capacity;
    fw_ring_end_set(&queue->back, &queue->front, fw_item_ring_slot(ring, ring->count),
                    may_put ? (int64_t)room : FW_NO_REACH, may_put && room == queue->capacity);
    fw_ring_end_set(&queue->front, &queue->back, ring->first,
                    may_take ? -(int64_t)ring->shrinks_at : FW_NO_REACH,
                    may_take && ring->shrinks_at == 0 && !queue->is_closed);
    fw_lock_release(&queue->front.lock);
    fw_lock_release(&queue->back.lock);
}

static inline section enter(fw_queue *queue) {
    if (queue->has_ends)
        lock_ends(queue);
    else
        fw_lock_acquire(&queue->lock);
    return (section){queue, {NULL, NULL}};
}

static request *request_of(fw_link *link) {
    return FW_CONTAINER_OF(link, request, link);
}

static inline void leave(section *locked) {
    if (locked->queue->has_ends)
        unlock_ends(locked->queue);
    else
        fw_lock_release(&locked->queue->lock);
    for (fw_link *link; (link = fw_list_pop(&locked->answered));)
        fw_unpark(&request_of(link)->parker);
}

static void answer_first(section *locked, fw_list *waiting, fw_status answer) {
    request *first = request_of(fw_list_pop(waiting));
    first->is_answered = true;
    first->answer = answer;
    fw_list_append(&locked->answered, &first->link);
}

static void answer_all(section *locked, fw_list *waiting, fw_status answer) {
    while (waiting->first) answer_first(locked, waiting, answer);
}

/* Ends the section, and waits in `waiting` for an answer. */
static fw_status await_answer(section *locked, fw_list *waiting, request *self,
                              fw_instant deadline) {
    fw_list_append(waiting, &self->link);
    leave(locked);
    fw_status status = fw_wait(&self->parker, deadline);
    if (status == FW_OK) return self->answer;

    *locked = enter(locked->queue);
    bool is_answered = self->is_answered;
    if (!is_answered) fw_list_remove(waiting, &self->link);
    leave(locked);
    if (!is_answered) return status;
    while (!fw_park(&self->parker, FW_FOREVER)) continue; /* the waker has yet to touch `self` */
    return self->answer;
}

/* The store. */

static void copy_item(const fw_queue *queue, void *to, const void *from) {
    fw_copy_item(to, from, queue->items.ring.item_size);
}

/* When a delay queue's first item changes, or its timekeeper leaves, a taker must look again and
 * keep time for the rest. */
static void alert_delay_taker(section *locked) {
    locked->queue->timekeeper = NULL;
    if (locked->queue->takers.first) answer_first(locked, &locked->queue->takers, LOOK_AGAIN);
}

static inline fw_status store(section *locked, const void *item, int64_t key) {
    fw_queue *queue = locked->queue;
    if (!fw_item_store_push(&queue->items, item, key)) return FW_NO_MEMORY;
    /* Pairs with the load in fw_queue_size, by which a worker decides that it may sleep. */
    fw_store(&queue->back.count, fw_load(&queue->back.count, FW_RELAXED) + 1, FW_SEQ_CST);
    if (queue->kind == FW_DELAY_QUEUE && fw_item_heap_first_key(&queue->items.heap) == key)
        alert_delay_taker(locked);
    return FW_OK;
}

static void admit_putters(section *locked) {
    fw_queue *queue = locked->queue;
    while (queue->putters.first && stored(queue) < queue->capacity) {
        request *putter = request_of(queue->putters.first);
        answer_first(locked, &queue->putters, store(locked, putter->item, putter->key));
    }
}

static inline void note_departure(section *locked) {
    fw_queue *queue = locked->queue;
    /* Pairs with the load in fw_queue_size: who sees the item gone sees what came before. */
    fw_count(&queue->front.count, 1);
    if (queue->putters.first) admit_putters(locked);
}

/* Passing an end with its lock alone. */

typedef enum passage { PASSED, MUST_WAIT, NEEDS_BOTH_LOCKS } passage;

typedef enum patience { TRIES, LINGERS, WAITS } patience;

static patience patience_for(fw_duration timeout) {
    return timeout > 0 ? WAITS : TRIES;
}

/* On PASSED the caller has the lock, and must copy its item and call end_passage. */
static inline passage begin_passage(fw_queue *queue, fw_ring_end *end, fw_ring_end *other,
                                    patience how) {
    if (!queue->has_ends) return NEEDS_BOTH_LOCKS;
    fw_lock_acquire(&end->lock);
    if (FW_LIKELY(fw_ring_end_leeway(end, other) > 0)) return PASSED;
    if (how != TRIES && end->has_to_wait) {
        fw_ring_end_linger(end, other);
        if (fw_ring_end_leeway(end, other) > 0) return PASSED;
    }
    passage found = end->has_to_wait && how != WAITS ? MUST_WAIT : NEEDS_BOTH_LOCKS;
    fw_lock_release(&end->lock);
    return found;
}

static inline void *slot_at(const fw_queue *queue, const fw_ring_end *end) {
    return queue->items.ring.items + end->slot * queue->items.ring.item_size;
}

/* The store pairs with the loads in fw_ring_end_leeway and fw_queue_size. */
static inline void end_passage(fw_queue *queue, fw_ring_end *end, bool is_for_pool) {
    end->slot = end->slot + 1 == queue->items.ring.slots ? 0 : end->slot + 1;
    if (is_for_pool)
        fw_store(&end->count, fw_load(&end->count, FW_RELAXED) + 1, FW_SEQ_CST);
    else
        fw_count(&end->count, 1);
    fw_lock_release(&end->lock);
}

static inline passage pass_in(fw_queue *queue, const void *item, patience how, bool is_for_pool) {
    passage found = begin_passage(queue, &queue->back, &queue->front, how);
    if (found != PASSED) return found;
    copy_item(queue, slot_at(queue, &queue->back), item);
    end_passage(queue, &queue->back, is_for_pool);
    return PASSED;
}

static inline passage pass_out(fw_queue *queue, void *item, patience how) {
    passage found = begin_passage(queue, &queue->front, &queue->back, how);
    if (found != PASSED) return found;
    copy_item(queue, item, slot_at(queue, &queue->front));
    end_passage(queue, &queue->front, false);
    return PASSED;
}

/* Sending. */

/* FW_REJECTED if the sender would have to wait. */
static inline fw_status try_send(section *locked, const void *item, int64_t key, bool may_store) {
    fw_queue *queue = locked->queue;
    if (queue->is_closed) return FW_CLOSED;
    if (queue->takers.first && queue->kind != FW_DELAY_QUEUE) {
        copy_item(queue, request_of(queue->takers.first)->inbox, item);
        answer_first(locked, &queue->takers, FW_OK);
        return FW_OK;
    }
    return may_store && stored(queue) < queue->capacity ? store(locked, item, key) : FW_REJECTED;
}

static fw_status send(fw_queue *queue, const void *item, int64_t key, bool may_store,
                      fw_duration timeout) {
    fw_status status = check(queue, item);
    if (status != FW_OK) return status;
    passage found = pass_in(queue, item, patience_for(timeout), false);
    if (found != NEEDS_BOTH_LOCKS) return found == PASSED ? FW_OK : FW_TIMED_OUT;
    section locked = enter(queue);
    status = try_send(&locked, item, key, may_store);
    if (status == FW_REJECTED && timeout > 0) {
        request self = {.item = item, .key = key, .turn = departed(queue) + stored(queue)};
        return await_answer(&locked, may_store ? &queue->putters : &queue->transferrers, &self,
                            fw_deadline(timeout));
    }
    leave(&locked);
    return status == FW_REJECTED ? FW_TIMED_OUT : status;
}

static int64_t priority_key(int priority) {
    return -(int64_t)priority;
}

fw_status fw_queue_put(fw_queue *queue, const void *item, fw_duration timeout) {
    if (!queue) return FW_NULL_ARGUMENT;
    int64_t key = queue->kind == FW_DELAY_QUEUE ? fw_due_after(0) : priority_key(0);
    return send(queue, item, key, queue->kind != FW_SYNCHRONOUS_QUEUE, timeout);
}

fw_status fw_queue_put_priority(fw_queue *queue, const void *item, int priority,
                                fw_duration timeout) {
    if (!queue) return FW_NULL_ARGUMENT;
    if (queue->kind != FW_PRIORITY_QUEUE) return FW_BAD_QUEUE;
    return send(queue, item, priority_key(priority), true, timeout);
}

fw_status fw_queue_put_delayed(fw_queue *queue, const void *item, fw_duration delay,
                               fw_duration timeout) {
    if (!queue) return FW_NULL_ARGUMENT;
    if (queue->kind != FW_DELAY_QUEUE) return FW_BAD_QUEUE;
    if (delay < 0) return FW_BAD_DURATION;
    return send(queue, item, fw_due_after(delay), true, timeout);
}

fw_status fw_queue_transfer(fw_queue *queue, const void *item, fw_duration timeout) {
    if (!queue) return FW_NULL_ARGUMENT;
    if (queue->kind != FW_TRANSFER_QUEUE && queue->kind != FW_SYNCHRONOUS_QUEUE)
        return FW_BAD_QUEUE;
    return send(queue, item, 0, false, timeout);
}

fw_status fw_queue_offer(fw_queue *queue, const void *item, int priority) {
    passage found = pass_in(queue, item, TRIES, true);
    if (found != NEEDS_BOTH_LOCKS) return found == PASSED ? FW_OK : FW_REJECTED;
    section locked = enter(queue);
    fw_status status = try_send(&locked, item, priority_key(priority), true);
    leave(&locked);
    return status;
}

/* Taking. */

static fw_instant first_due(fw_queue *queue) {
    return stored(queue) > 0 ? fw_item_heap_first_key(&queue->items.heap) : FW_FOREVER;
}

static inline bool try_take(section *locked, void *item) {
    fw_queue *queue = locked->queue;
    fw_link *transferrer = queue->transferrers.first;
    if (transferrer && request_of(transferrer)->turn <= departed(queue)) {
        copy_item(queue, item, request_of(transferrer)->item);
        answer_first(locked, &queue->transferrers, FW_OK);
        return true;
    }
    if (stored(queue) == 0) return false;
    if (queue->kind == FW_DELAY_QUEUE && !fw_deadline_passed(first_due(queue))) return false;
    copy_item(queue, item, fw_item_store_first(&queue->items));
    fw_item_store_drop_first(&queue->items);
    note_departure(locked);
    return true;
}

static fw_status take_when_due(fw_queue *queue, void *item, fw_instant deadline) {
    section locked = enter(queue);
    fw_status status = FW_OK;
    while (status == FW_OK && !try_take(&locked, item)) {
        if (queue->is_closed && stored(queue) == 0) {
            status = FW_CLOSED;
        } else if (fw_deadline_passed(deadline)) {
            status = FW_TIMED_OUT;
        } else {
            request self = {.inbox = item};
            bool keeps_time = !queue->timekeeper && first_due(queue) < deadline;
            if (keeps_time) queue->timekeeper = &self;
            fw_instant until = keeps_time ? first_due(queue) : deadline;
            if (await_answer(&locked, &queue->takers, &self, until) == FW_STOPPED)
                status = FW_STOPPED;
            locked = enter(queue);
            if (queue->timekeeper == &self) queue->timekeeper = NULL;
        }
    }
    if (stored(queue) > 0 ? !queue->timekeeper : queue->is_closed) alert_delay_taker(&locked);
    leave(&locked);
    return status;
}

fw_status fw_queue_take(fw_queue *queue, void *item, fw_duration timeout) {
    fw_status status = check(queue, item);
    if (status != FW_OK) return status;
    if (queue->kind == FW_DELAY_QUEUE) return take_when_due(queue, item, fw_deadline(timeout));
    passage found = pass_out(queue, item, patience_for(timeout));
    if (found != NEEDS_BOTH_LOCKS) return found == PASSED ? FW_OK : FW_TIMED_OUT;
    section locked = enter(queue);
    status = try_take(&locked, item) ? FW_OK : queue->is_closed ? FW_CLOSED : FW_TIMED_OUT;
    if (status == FW_TIMED_OUT && timeout > 0)
        return await_answer(&locked, &queue->takers, &(request){.inbox = item},
                            fw_deadline(timeout));
    leave(&locked);
    return status;
}

static inline bool poll(fw_queue *queue, void *item, patience how) {
    passage found = pass_out(queue, item, how);
    if (found != NEEDS_BOTH_LOCKS) return found == PASSED;
    section locked = enter(queue);
    bool is_taken = try_take(&locked, item);
    leave(&locked);
    return is_taken;
}

bool fw_queue_poll(fw_queue *queue, void *item) {
    return poll(queue, item, TRIES);
}

bool fw_queue_poll_again(fw_queue *queue, void *item) {
    return (queue->has_ends || fw_queue_size(queue) > 0) && poll(queue, item, LINGERS);
}

size_t fw_queue_drain(fw_queue *queue, void *items, size_t most) {
    if (check(queue, items) != FW_OK) return 0;
    section locked = enter(queue);
    size_t count = 0;
    while (count < most && try_take(&locked, (char *)items + count * queue->items.ring.item_size))
        count++;
    if (queue->kind == FW_DELAY_QUEUE && count > 0) alert_delay_taker(&locked);
    leave(&locked);
    return count;
}

bool fw_queue_remove(fw_queue *queue, const void *item) {
    section locked = enter(queue);
    bool is_removed = fw_item_store_remove(&queue->items, item);
    if (is_removed) note_departure(&locked);
    leave(&locked);
    return is_removed;
}

bool fw_queue_peek(fw_queue *queue, void *item) {
    if (check(queue, item) != FW_OK) return false;
    section locked = enter(queue);
    bool has_item = stored(queue) > 0;
    if (has_item) copy_item(queue, item, fw_item_store_first(&queue->items));
    leave(&locked);
    return has_item;
}

/* The loads pair with the stores of the counts. In this order they miss no item. */
size_t fw_queue_size(fw_queue *queue) {
    if (!queue) return 0;
    uint64_t left = fw_load(&queue->front.count, FW_SEQ_CST);
    uint64_t size = fw_load(&queue->back.count, FW_SEQ_CST) - left;
    return size < queue->capacity ? (size_t)size : queue->capacity;
}

/* Lifetime. */

static fw_status check_shape(fw_queue_kind kind, size_t item_size, size_t capacity) {
    if ((unsigned)kind > FW_TRANSFER_QUEUE) return FW_BAD_QUEUE;
    if (item_size == 0 || item_size > FW_MAX_ITEM_SIZE) return FW_BAD_ITEM_SIZE;
    if (kind == (capacity ? FW_SYNCHRONOUS_QUEUE : FW_ARRAY_QUEUE)) return FW_BAD_CAPACITY;
    return FW_OK;
}

fw_status fw_queue_create(fw_queue **queue, fw_queue_kind kind, size_t item_size, size_t capacity) {
    if (!queue) return FW_NULL_ARGUMENT;
    fw_status status = check_shape(kind, item_size, capacity);
    if (status != FW_OK) return status;
    fw_queue *made = fw_allocate_lines(sizeof *made);
    if (!made) return FW_NO_MEMORY;
    made->kind = kind;
    made->has_ends = kind == FW_ARRAY_QUEUE || kind == FW_LINKED_QUEUE;
    made->generation = fw_generation;
    made->capacity = capacity || kind == FW_SYNCHRONOUS_QUEUE ? capacity : SIZE_MAX;
    made->items.is_keyed = kind == FW_PRIORITY_QUEUE || kind == FW_DELAY_QUEUE;
    made->items.ring.item_size = made->items.heap.item_size = item_size;
    if (kind == FW_ARRAY_QUEUE && !fw_item_ring_resize(&made->items.ring, capacity)) {
        free(made);
        return FW_NO_MEMORY;
    }
    *queue = made;
    return FW_OK;
}

fw_status fw_queue_close(fw_queue *queue) {
    if (!queue) return FW_NULL_ARGUMENT;
    if (queue->generation != fw_generation) return FW_INHERITED;
    section locked = enter(queue);
    queue->is_closed = true;
    answer_all(&locked, &queue->putters, FW_CLOSED);
    answer_all(&locked, &queue->transferrers, FW_CLOSED);
    answer_all(&locked, &queue->takers, FW_CLOSED); /* those of a delay queue look again */
    leave(&locked);
    return FW_OK;
}

/* An inherited queue may have been copied halfway through a change, so it is left alone. A call
 * whose item has arrived may have yet to unlock its end. */
void fw_queue_destroy(fw_queue *queue) {
    if (!queue || queue->generation != fw_generation) return;
    enter(queue);
    fw_item_store_free(&queue->items);
    free(queue);
}

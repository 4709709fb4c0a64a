#include "pool/backlog.h"

void fw_overflow_push(fw_pool *pool, fw_work *work) {
    fw_overflow *overflow = &pool->overflow;
    work->next = NULL;
    fw_lock_acquire(&overflow->lock);
    *(overflow->first ? &overflow->last->next : &overflow->first) = work;
    overflow->last = work;
    fw_fetch_add(&overflow->size, 1, FW_SEQ_CST);
    fw_lock_release(&overflow->lock);
    fw_idle_notify(&pool->idle);
}

bool fw_overflow_take(fw_pool *pool, fw_job *job) {
    if (!fw_overflow_has_work(pool)) return false;
    fw_overflow *overflow = &pool->overflow;
    fw_lock_acquire(&overflow->lock);
    fw_work *work = overflow->first;
    if (work) {
        overflow->first = work->next;
        fw_fetch_sub(&overflow->size, 1, FW_RELAXED);
    }
    fw_lock_release(&overflow->lock);
    *job = fw_job_of(work);
    return work != NULL;
}

size_t fw_backlog_size(fw_pool *pool) {
    size_t size = fw_load(&pool->overflow.size, FW_SEQ_CST) + pool->scheduler->size(pool->queues);
    for (int index = 0; pool->scheduler->steal && index < fw_seat_count(pool); index++) {
        fw_station *station = &pool->seats[index]->station;
        size += fw_deque_size(&station->local) + fw_deque_size(&station->intake);
    }
    return size;
}

bool fw_backlog_evict(fw_pool *pool, fw_job *job) {
    if (pool->scheduler->evict(pool->queues, job) || fw_overflow_take(pool, job)) return true;
    for (int index = 0; index < fw_seat_count(pool); index++) {
        fw_station *station = &pool->seats[index]->station;
        if (fw_deque_take(&station->intake, job, 1) || fw_deque_take(&station->local, job, 1))
            return true;
    }
    return false;
}

void fw_backlog_wake_submitters(fw_pool *pool) {
    fw_lock_acquire(&pool->lock);
    fw_store(&pool->has_room_waiters, false, FW_RELAXED);
    pool->room_round++;
    fw_wake_all(&pool->room_waiters);
    fw_lock_release(&pool->lock);
}

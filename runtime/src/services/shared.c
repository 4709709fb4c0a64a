/* The process's list of named pools, and the default pool, which is the one without a name. */
#include "services/shared.h"

#include "base/sized.h"
#include "pool/service.h"

#include <stdlib.h>
#include <string.h>

typedef struct entry {
    fw_link link;
    fw_pool *pool; /* NULL while its first user creates it */
    size_t users;
    bool is_default;
    char name[];
} entry;

/* Pools are created and destroyed outside the lock, since their hooks and tasks may come here. */
static struct {
    fw_lock lock;
    fw_list entries;                   /* under the lock, as is each entry */
    fw_list waiters;                   /* under the lock; for a pool that is being created */
    FW_ATOMIC(fw_pool *) default_pool; /* written under the lock */
    FW_ATOMIC(uint64_t) epoch;         /* twice the process generation; odd during a reset */
} registry;

/* In the child of a fork() the pools are of no use, and the lock may belong to a thread that is
 * gone. The release pairs with the acquire above it, and publishes the reset. */
static void forget_inherited(void) {
    uint64_t current = 2 * (uint64_t)fw_generation, seen;
    while ((seen = fw_load(&registry.epoch, FW_ACQUIRE)) != current) {
        if (seen == current + 1 ||
            !fw_compare_exchange(&registry.epoch, &seen, current + 1, FW_RELAXED, FW_RELAXED)) {
            fw_yield();
            continue;
        }
        registry.lock = (fw_lock){FW_UNLOCKED};
        registry.entries = registry.waiters = (fw_list){NULL, NULL};
        fw_store(&registry.default_pool, NULL, FW_RELAXED);
        fw_store(&registry.epoch, current, FW_RELEASE);
    }
}

static void lock(void) {
    forget_inherited();
    fw_lock_acquire(&registry.lock);
}

static void unlock(void) {
    fw_lock_release(&registry.lock);
}

/* A NULL name is the default pool's. */
static entry *find_name(const char *name) {
    for (fw_link *link = registry.entries.first; link; link = link->next) {
        entry *each = FW_CONTAINER_OF(link, entry, link);
        if (name ? !each->is_default && strcmp(each->name, name) == 0 : each->is_default)
            return each;
    }
    return NULL;
}

static entry *find_named_pool(const fw_pool *pool) {
    for (fw_link *link = registry.entries.first; link; link = link->next) {
        entry *each = FW_CONTAINER_OF(link, entry, link);
        if (each->pool == pool && !each->is_default) return each;
    }
    return NULL;
}

static void remove_entry(entry *removed) {
    fw_list_remove(&registry.entries, &removed->link);
    free(removed);
}

/* Called with the lock, which it gives up for a while. */
static fw_status create(fw_pool **pool, const char *name, const fw_pool_options *options) {
    size_t length = name ? strlen(name) : 0;
    entry *made = calloc(1, sizeof *made + length + 1);
    if (!made) return FW_NO_MEMORY;
    if (name) memcpy(made->name, name, length + 1);
    made->is_default = !name;
    made->users = 1;
    fw_list_append(&registry.entries, &made->link);
    unlock();
    fw_status status = fw_pool_create_from(pool, options, sizeof *options, made, !name);
    lock();
    if (status == FW_OK) {
        made->pool = *pool;
        /* Pairs with the acquire in fw_default_pool. */
        if (!name) fw_store(&registry.default_pool, *pool, FW_RELEASE);
    } else {
        remove_entry(made);
    }
    fw_wake_all(&registry.waiters);
    return status;
}

/* Creation waits for the start hooks, so they cannot wait for creation. */
static bool is_start_hook_of(const entry *unfinished) {
    const fw_pool *pool = fw_current_pool();
    return pool && fw_worker_index() < 0 && fw_pool_origin(pool) == unfinished;
}

static fw_status acquire(fw_pool **pool, const char *name, const fw_pool_options *options) {
    fw_status status = FW_OK;
    entry *found = NULL;
    lock();
    while (status == FW_OK && (found = find_name(name)) && !found->pool)
        status = is_start_hook_of(found)
                     ? FW_OWN_WORKER
                     : fw_wait_in(&registry.waiters, &registry.lock, FW_FOREVER);
    if (status == FW_OK && found) {
        found->users++;
        *pool = found->pool;
    } else if (status == FW_OK) {
        status = create(pool, name, options);
    }
    unlock();
    return status;
}

fw_status fw_pool_acquire_sized(fw_pool **pool, const char *name, const fw_pool_options *options,
                                size_t size) {
    if (!pool || !name) return FW_NULL_ARGUMENT;
    fw_pool_options copy;
    if (!fw_copy_sized(&copy, sizeof copy, options, size)) return FW_BAD_OPTIONS;
    if (!copy.name) copy.name = name;
    return acquire(pool, name, &copy);
}

bool fw_pool_retain_if_named(fw_pool *pool) {
    lock();
    entry *found = find_named_pool(pool);
    if (found) found->users++;
    unlock();
    return found != NULL;
}

fw_status fw_pool_release(fw_pool *pool) {
    if (!pool) return FW_OK;
    fw_status status = fw_pool_check(pool);
    if (status != FW_OK) return status;
    lock();
    entry *found = find_named_pool(pool);
    bool is_last = found && found->users == 1;
    if (!found)
        status = FW_NOT_SHARED;
    else if (!is_last)
        found->users--;
    else if (fw_pool_check_outside(pool) != FW_OK)
        status = FW_OWN_WORKER;
    else
        remove_entry(found);
    unlock();
    return is_last && status == FW_OK ? fw_pool_destroy(pool) : status;
}

/* The acquire pairs with the release in `create`. */
static fw_pool *started_default_pool(void) {
    forget_inherited();
    return fw_load(&registry.default_pool, FW_ACQUIRE);
}

fw_status fw_default_pool(fw_pool **pool) {
    if (!pool) return FW_NULL_ARGUMENT;
    *pool = started_default_pool();
    return *pool ? FW_OK : acquire(pool, NULL, NULL);
}

fw_status fw_default_pool_destroy(void) {
    fw_pool *pool = started_default_pool();
    if (!pool) return FW_OK;
    if (fw_pool_check_outside(pool) != FW_OK) return FW_OWN_WORKER;
    /* It stays the default until its tasks are over, or one of them could start another. */
    const fw_scope *callers = fw_scope_swap(NULL);
    fw_pool_shutdown(pool);
    fw_pool_await_termination(pool, FW_FOREVER);
    fw_scope_swap(callers);
    lock();
    remove_entry(find_name(NULL));
    fw_store(&registry.default_pool, NULL, FW_RELAXED);
    unlock();
    return fw_pool_destroy(pool);
}

#include <forkwise/latch.h>
#include <forkwise/loop.h>
#include <forkwise/queue.h>

#include "base/callback.h"
#include "base/sized.h"
#include "base/thread.h"
#include "pool/service.h"
#include "services/failure.h"
#include "services/shared.h"

#include <stdlib.h>

enum { DEFAULT_BATCH_SIZE = 1024 };
#define DEFAULT_MIN_BACKOFF FW_MILLISECOND
#define DEFAULT_MAX_BACKOFF FW_SECOND

enum { ASKED_TO_FINISH = 1 << FW_FINISH_BATCH, ASKED_TO_DRAIN = 1 << FW_DRAIN_SOURCE };

/* The pool's from its submission until it is counted off; otherwise the loop thread's. */
typedef struct chunk {
    fw_work work;
    fw_loop *loop;
    size_t begin, end; /* the items that have yet to be processed */
} chunk;

struct fw_loop {
    fw_loop_options options; /* with the defaults filled in */
    fw_pool *pool;
    bool is_pool_user;
    unsigned generation; /* of the process that started it */
    fw_thread thread;
    fw_stop never_requested;
    fw_scope scope; /* marks the loop's own thread */
    fw_latch *ended;
    unsigned char *items;
    chunk *chunks;
    FW_ATOMIC(size_t) chunks_out;
    fw_parker batch_over;
    /* The thread sleeps on this word itself, so that setting it is a stop's last touch of the loop.
     */
    FW_ATOMIC(uint32_t) requests;
};

/* A batch. */

static void report(const fw_loop *loop, void *item, int error) {
    if (loop->options.on_error)
        FW_CALLBACK(loop->options.on_error(loop->options.context, item, error));
    else
        fw_report_failure(loop->pool, error);
}

static void process(chunk *part) {
    const fw_loop *loop = part->loop;
    size_t begin = part->begin, end = part->end;
    part->begin = end;
    for (size_t i = begin; i < end; i++) {
        void *item = loop->items + i * loop->options.item_size;
        int error;
        FW_CALLBACK(error = loop->options.process(loop->options.context, item));
        if (error) report(loop, item, error);
    }
}

/* Each chunk releases its writes to the last one, which passes them on through the parker. */
static void count_off(fw_loop *loop) {
    if (fw_fetch_sub(&loop->chunks_out, 1, FW_ACQ_REL) == 1) fw_unpark(&loop->batch_over);
}

static void run_chunk(fw_work *work) {
    chunk *part = FW_CONTAINER_OF(work, chunk, work);
    process(part);
    count_off(part->loop);
}

static bool drop_chunk(fw_work *work, fw_status why) {
    (void)why;
    count_off(FW_CONTAINER_OF(work, chunk, work)->loop);
    return true;
}

static size_t chunks_for(const fw_loop_options *options, size_t items) {
    if (options->chunk_size) return (items - 1) / options->chunk_size + 1;
    return items < options->chunk_count ? items : options->chunk_count;
}

static void run_batch(fw_loop *loop, size_t items) {
    static const fw_work_type type = {.run = run_chunk, .drop = drop_chunk};
    size_t count = chunks_for(&loop->options, items), fixed = loop->options.chunk_size;
    fw_store(&loop->chunks_out, count, FW_RELAXED);
    for (size_t i = 0, begin = 0; i < count; i++) {
        size_t left = items - begin;
        size_t length = !fixed ? left / (count - i) : fixed < left ? fixed : left;
        loop->chunks[i] = (chunk){{.type = &type}, loop, begin, begin + length};
        begin += length;
        if (fw_pool_submit(loop->pool, &loop->chunks[i].work) != FW_OK)
            run_chunk(&loop->chunks[i].work);
    }
    while (fw_wait(&loop->batch_over, FW_FOREVER) != FW_OK) continue;
    for (size_t i = 0; i < count; i++) process(&loop->chunks[i]); /* those that were dropped */
}

/* The thread. */

static size_t fetch(fw_loop *loop) {
    const fw_loop_options *options = &loop->options;
    size_t count = 0;
    int error;
    FW_CALLBACK(error = options->fetch(options->context, loop->items, options->batch_size, &count));
    if (error) report(loop, NULL, error);
    return count < options->batch_size ? count : options->batch_size;
}

static void pause_unless_asked(fw_loop *loop, fw_duration pause) {
    fw_instant deadline = fw_deadline(pause);
    while (!fw_load(&loop->requests, FW_RELAXED) && !fw_deadline_passed(deadline))
        fw_futex_wait(&loop->requests, 0, deadline);
}

static void repeat_until_stopped(fw_loop *loop) {
    fw_duration backoff = loop->options.min_backoff, longest = loop->options.max_backoff;
    for (;;) {
        /* Pairs with the release in fw_loop_stop. It comes before the fetch, so that a drain gets
         * whatever reached the source before the request. */
        uint32_t requests = fw_load(&loop->requests, FW_ACQUIRE);
        if ((requests & ASKED_TO_FINISH) || fw_pool_is_shut_down(loop->pool)) return;
        size_t count = fetch(loop);
        if (count > 0) {
            run_batch(loop, count);
            backoff = loop->options.min_backoff;
        } else if (requests & ASKED_TO_DRAIN) {
            return;
        } else {
            pause_unless_asked(loop, backoff);
            backoff = backoff > longest / 2 ? longest : 2 * backoff;
        }
    }
}

static void *run_loop(void *arg) {
    fw_loop *loop = arg;
    fw_pool_adopt_thread(loop->pool, "loop");
    fw_scope_swap(&loop->scope);
    repeat_until_stopped(loop);
    if (loop->is_pool_user) fw_pool_release(loop->pool);
    fw_latch_count_down(loop->ended);
    return NULL;
}

/* The handle. */

static fw_status settle_options(fw_loop_options *options, const fw_pool *pool) {
    if (!options->fetch || !options->process) return FW_NULL_ARGUMENT;
    if (options->item_size == 0 || options->item_size > FW_MAX_ITEM_SIZE) return FW_BAD_ITEM_SIZE;
    if (options->chunk_size && options->chunk_count) return FW_BAD_SPLIT;
    if (!options->batch_size) options->batch_size = DEFAULT_BATCH_SIZE;
    if (!options->chunk_size && !options->chunk_count)
        options->chunk_count = (size_t)fw_pool_settings(pool)->max_threads;
    /* A default yields to the limit that was given. */
    fw_duration least = options->min_backoff, most = options->max_backoff;
    if (!most) most = least > DEFAULT_MAX_BACKOFF ? least : DEFAULT_MAX_BACKOFF;
    if (!least) least = most < DEFAULT_MIN_BACKOFF ? most : DEFAULT_MIN_BACKOFF;
    options->min_backoff = least;
    options->max_backoff = most;
    return 0 < least && least <= most ? FW_OK : FW_BAD_BACKOFF;
}

static void free_loop(fw_loop *loop) {
    fw_latch_destroy(loop->ended);
    free(loop->chunks);
    free(loop->items);
    free(loop);
}

/* The items' type is unknown, but its alignment divides its size. */
static unsigned char *allocate_items(const fw_loop_options *options) {
    size_t size, alignment = options->item_size & -options->item_size;
    if (__builtin_mul_overflow(options->batch_size, options->item_size, &size)) return NULL;
    return alignment > _Alignof(max_align_t) ? aligned_alloc(alignment, size) : calloc(1, size);
}

static fw_loop *create(fw_pool *pool, const fw_loop_options *options) {
    fw_loop *loop = malloc(sizeof *loop);
    if (!loop) return NULL;
    *loop = (fw_loop){.options = *options,
                      .pool = pool,
                      .generation = fw_generation,
                      .scope = {&loop->never_requested, NULL},
                      .items = allocate_items(options),
                      .chunks = calloc(chunks_for(options, options->batch_size), sizeof(chunk))};
    if (loop->items && loop->chunks && fw_latch_create(&loop->ended, 1) == FW_OK) return loop;
    free_loop(loop);
    return NULL;
}

fw_status fw_loop_start_sized(fw_loop **loop, fw_pool *pool, const fw_loop_options *options,
                              size_t size) {
    fw_status status = loop ? fw_pool_check(pool) : FW_NULL_ARGUMENT;
    if (status != FW_OK) return status;
    fw_loop_options settled;
    if (!fw_copy_sized(&settled, sizeof settled, options, size)) return FW_BAD_OPTIONS;
    status = fw_pool_is_shut_down(pool) ? FW_SHUT_DOWN : settle_options(&settled, pool);
    if (status != FW_OK) return status;
    fw_loop *made = create(pool, &settled);
    if (!made) return FW_NO_MEMORY;
    made->is_pool_user = fw_pool_retain_if_named(pool);
    *loop = made; /* before the thread starts, so that the callbacks can stop it */
    /* It runs the chunks that the pool refuses, so it needs as much stack as a task. */
    status = fw_thread_start(&made->thread, fw_pool_settings(pool)->stack_size, run_loop, made);
    if (status != FW_OK) {
        if (made->is_pool_user) fw_pool_release(pool);
        free_loop(made);
        *loop = NULL;
    }
    return status;
}

static fw_status check(const fw_loop *loop) {
    if (!loop) return FW_NULL_ARGUMENT;
    return loop->generation == fw_generation ? FW_OK : FW_INHERITED;
}

static bool is_own_thread(const fw_loop *loop) {
    const fw_scope *scope = fw_this_scope;
    while (scope && scope != &loop->scope) scope = scope->outer;
    return scope != NULL;
}

static fw_status check_may_wait(fw_loop *loop) {
    fw_status status = check(loop);
    if (status != FW_OK || fw_latch_count(loop->ended) == 0) return status;
    return is_own_thread(loop) || fw_current_pool() == loop->pool ? FW_OWN_WORKER : FW_OK;
}

/* Only atomics and a futex wake, which a signal handler may use. */
fw_status fw_loop_stop(fw_loop *loop, fw_loop_ending ending) {
    fw_status status = (unsigned)ending <= FW_DRAIN_SOURCE ? check(loop) : FW_BAD_ENDING;
    if (status != FW_OK) return status;
    fw_fetch_or(&loop->requests, 1U << ending, FW_RELEASE); /* pairs with repeat_until_stopped */
    fw_futex_wake(&loop->requests);
    return FW_OK;
}

fw_status fw_loop_wait(fw_loop *loop, fw_duration timeout) {
    fw_status status = check_may_wait(loop);
    return status == FW_OK ? fw_latch_wait(loop->ended, timeout) : status;
}

fw_status fw_loop_destroy(fw_loop *loop) {
    if (!loop) return FW_OK;
    fw_status status = check_may_wait(loop);
    if (status != FW_OK) return status;
    if (!fw_load(&loop->requests, FW_RELAXED)) fw_loop_stop(loop, FW_FINISH_BATCH);
    fw_blocking_begin();
    fw_thread_join(loop->thread);
    fw_blocking_end();
    free_loop(loop);
    return FW_OK;
}

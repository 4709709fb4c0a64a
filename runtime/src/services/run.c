/* FW_RUN: on the calling thread if the pool allows, and otherwise as a future in its queue. */
#include <forkwise/task.h>

#include "services/future.h"
#include "services/trampoline.h"

/* The pointers are into the stack of the caller, which waits until the run is over. */
typedef struct queued_run {
    fw_future future;
    fw_stop *stop;
    fw_record *root;
    const fw_scope *scope;
    fw_float_mode float_mode;
} queued_run;

static void execute(fw_future *future) {
    queued_run *run = FW_CONTAINER_OF(future, queued_run, future);
    fw_scope scope = {fw_pool_scope(future->pool)->stop, run->scope};
    const fw_scope *workers = fw_scope_swap(&scope);
    fw_float_mode float_mode = fw_float_mode_swap(run->float_mode);
    fw_trampoline *trampoline = fw_trampoline_suspend();
    fw_pool_run_here(future->pool, run->stop, run->root);
    fw_trampoline_resume(trampoline);
    fw_float_mode_swap(float_mode);
    fw_scope_swap(workers);
    fw_future_finish(future, FW_OK);
}

static fw_status queue_and_await(queued_run *run, fw_pool *pool, fw_stop *stop, fw_record *root) {
    static const fw_future_type type = {{FW_FUTURE_CALLS, .is_never_discarded = true},
                                        .execute = execute};
    *run = (queued_run){
        .stop = stop, .root = root, .scope = fw_this_scope, .float_mode = fw_float_mode_get()};
    fw_future *future = &run->future;
    fw_future_init(future, &type, FW_QUEUED, pool, NULL);
    fw_future_retain(future);
    fw_pool_submit_held(pool, &future->work);
    fw_status status;
    while ((status = fw_future_await_end(future)) != FW_OK && !fw_future_cancel_unstarted(future))
        continue;
    return status == FW_OK ? fw_future_outcome(future) : status;
}

/* Takes over a hold. A run, like a fork, is never refused for want of room or of memory. Without
 * memory its future is on this stack, and the caller also waits until all have let go of that. */
__attribute__((noinline)) static fw_status run_queued(fw_pool *pool, fw_stop *stop,
                                                      fw_record *root) {
    queued_run on_stack, *run = fw_block_allocate(sizeof *run);
    fw_status status = queue_and_await(run ? run : &on_stack, pool, stop, root);
    if (run) fw_future_release(&run->future);
    while (!run && fw_load(&on_stack.future.completion.references, FW_ACQUIRE) > 1) fw_yield();
    return status;
}

fw_status fw_run_record(fw_pool *pool, fw_stop *stop, fw_record *root) {
    fw_status status = fw_pool_run_here(pool, stop, root);
    return status == FW_REJECTED ? run_queued(pool, stop, root) : status;
}

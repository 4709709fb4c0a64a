#include "base/generation.h"

#include "base/thread.h"

unsigned fw_generation;

static void next_generation(void) {
    fw_generation++;
}

/* At load time, so that no fork() can come between a first use and the handler. */
__attribute__((constructor)) static void count_forks(void) {
    fw_thread_on_fork(next_generation);
}

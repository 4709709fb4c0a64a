#include "services/failure.h"

#include "base/callback.h"
#include "pool/service.h"
#include "services/trampoline.h"

#include <stdio.h>

enum { LINES_A_SECOND = 10 };

/* The second that is being counted, above the number of its failures. */
static FW_ATOMIC(uint64_t) recent;

static uint32_t count_in_this_second(void) {
    uint64_t second = (uint64_t)(fw_now() / FW_SECOND) << 32;
    uint64_t seen = fw_load(&recent, FW_RELAXED), counted;
    do counted = (seen >> 32 == second >> 32 ? seen : second) + 1;
    while (!fw_compare_exchange(&recent, &seen, counted, FW_RELAXED, FW_RELAXED));
    return (uint32_t)counted;
}

static void write_line(int error) {
    uint32_t count = count_in_this_second();
    if (count > LINES_A_SECOND) return;
    fprintf(stderr, "forkwise: a task failed with error %d, and nothing observed the failure%s\n",
            error, count == LINES_A_SECOND ? "; any more in this second are left out" : "");
}

void fw_report_to(void (*on_error)(void *context, int error), void *context, int error) {
    if (!on_error) {
        write_line(error);
        return;
    }
    fw_trampoline *trampoline = fw_trampoline_suspend();
    FW_CALLBACK(on_error(context, error));
    fw_trampoline_resume(trampoline);
}

void fw_report_failure(fw_pool *pool, int error) {
    const fw_pool_options *settings = fw_pool_settings(pool);
    fw_report_to(settings->on_error, settings->context, error);
}

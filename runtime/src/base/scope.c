#include "base/scope.h"

#include "base/list.h"

FW_THREAD_LOCAL const fw_scope *fw_this_scope;

/* Each release pairs with the acquire in a relay, which then sees the flag. */
static FW_ATOMIC(uint64_t) request_count;

bool fw_stop_raise(fw_stop *stop) {
    if (fw_exchange(&stop->requested, 1, FW_RELEASE)) return false;
    fw_fetch_add(&request_count, 1, FW_RELEASE);
    return true;
}

static fw_relay *relay_of(const fw_scope *scope) {
    return FW_CONTAINER_OF(scope, fw_relay, scope);
}

/* The acquire pairs with the release that set the flag: a stopped task sees why. */
static bool is_raised(const fw_scope *scope) {
    return fw_load(&scope->stop->requested, FW_ACQUIRE);
}

static bool is_clear(const fw_scope *relay, uint64_t requests) {
    return fw_load(&relay_of(relay)->clear_at, FW_RELAXED) == requests;
}

/* Every relay on the way learns the answer, so a deep chain is walked once for each request. */
static bool is_stopped_beyond(const fw_scope *relay) {
    uint64_t requests = fw_load(&request_count, FW_ACQUIRE);
    const fw_scope *end = relay;
    while (end && !(end->stop ? is_raised(end) : is_clear(end, requests))) end = end->outer;
    bool is_stopped = end && end->stop;
    for (const fw_scope *scope = relay; scope != end; scope = scope->outer) {
        if (scope->stop) continue;
        if (is_stopped)
            fw_store(&relay_of(scope)->to->requested, 1, FW_RELEASE);
        else
            fw_store(&relay_of(scope)->clear_at, requests, FW_RELAXED);
    }
    return is_stopped;
}

bool fw_scope_is_stopped(const fw_scope *scope) {
    for (; scope; scope = scope->outer) {
        if (!scope->stop) return is_stopped_beyond(scope);
        if (is_raised(scope)) return true;
    }
    return false;
}

bool fw_stop_requested(void) {
    return fw_scope_is_stopped(fw_this_scope);
}

/* No count of requests ever reaches the first `clear_at`. */
void fw_relay_init(fw_relay *relay, fw_stop *to) {
    *relay = (fw_relay){{NULL, fw_this_scope}, to, UINT64_MAX};
}

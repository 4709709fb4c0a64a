#include "services/search.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = sizeof((fw_search *)NULL)->few / sizeof(fw_step) };

static fw_step *steps_of(fw_search *search) {
    return search->many ? search->many : search->few;
}

static bool make_room(fw_search *search) {
    if (search->count < (search->many ? search->room : FEW)) return true;
    fw_step *many = realloc(search->many, 2 * search->count * sizeof *many);
    if (!many) return false;
    if (!search->many) memcpy(many, search->few, sizeof search->few);
    search->many = many;
    search->room = 2 * search->count;
    return true;
}

static void push(fw_search *search, fw_step step) {
    if (!make_room(search)) {
        search->is_incomplete = true;
        return;
    }
    fw_future_retain(step.future);
    steps_of(search)[search->count++] = step;
}

void fw_search_add(fw_search *search, fw_future *future, bool is_optional) {
    if (search->is_survey || !is_optional)
        push(search, (fw_step){future, search->current.is_optional || is_optional, false});
}

void fw_search_yield_current(fw_search *search) {
    push(search, (fw_step){search->current.future, search->current.is_optional, true});
}

void fw_search_come_back(fw_search *search) {
    fw_search_add(search, search->current.future, false);
    if (search->is_incomplete) return;
    fw_step *last = steps_of(search) + search->count - 1, again = *last;
    *last = last[-1];
    last[-1] = again;
}

static int compare(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

/* Whatever leads to a future listens to it, so paths meet only where there are two listeners. */
bool fw_search_is_first_visit(fw_search *search) {
    const fw_listener *listeners = search->current.future->completion.listeners;
    if (!listeners || !listeners->next) return true;
    const char *key = (const char *)search->current.future + search->current.is_optional;
    if (tfind(key, &search->seen, compare)) return false;
    if (tsearch(key, &search->seen, compare)) return true;
    search->is_incomplete = true;
    return false;
}

/* The last release may call the user's error handler, which no lock may be held across. */
static void release(fw_search *search, fw_future *future) {
    if (!search->unwanted || !future)
        fw_future_release(future);
    else if (!fw_completion_release_unless_last(&future->completion))
        fw_list_append(search->unwanted, &future->work.link);
}

/* A future lets go of its inputs only after it has left HELD, which its lock holds off. */
static bool expand(fw_search *search) {
    fw_future *future = search->current.future;
    const fw_future_type *type = fw_future_type_of(future);
    if (search->is_survey)
        fw_completion_mark(&future->completion,
                           FW_IS_AWAITED | (search->is_timed ? FW_IS_AWAITED_TIMED : 0));
    if (!type->add_inputs || search->current.is_expanded ||
        !fw_completion_lock(&future->completion))
        return false;
    bool is_held = fw_future_stage(future) == FW_HELD;
    if (is_held && !search->is_survey && type->execute) fw_search_yield_current(search);
    if (is_held) type->add_inputs(future, search);
    fw_completion_unlock(&future->completion);
    return is_held;
}

fw_future *fw_search_next(fw_search *search) {
    do {
        release(search, search->current.future);
        search->visits++;
        search->current = search->count > 0 ? steps_of(search)[--search->count] : (fw_step){0};
    } while (search->current.future && expand(search));
    return search->current.future;
}

static void keep_key(void *key) {
    (void)key;
}

void fw_search_free(fw_search *search) {
    release(search, search->current.future);
    while (search->count > 0) release(search, steps_of(search)[--search->count].future);
    free(search->many);
    if (search->seen) tdestroy(search->seen, keep_key);
}

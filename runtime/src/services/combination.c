#include "services/combination.h"

#include "pool/stall.h"
#include "services/search.h"

typedef enum rule { ALL_SETTLED, FIRST_SETTLED, FIRST_SUCCESS } rule;

typedef struct input {
    fw_listener listener;
    fw_future *future;
} input;

typedef struct combination {
    fw_future future;
    rule rule;
    /* The listeners not yet notified or taken out, and the threads going through the inputs. The
     * last to leave releases the inputs and the travelling reference. */
    FW_ATOMIC(size_t) users;
    size_t count;
    input inputs[];
} combination;

static bool claim(combination *self) {
    return fw_completion_advance(&self->future.completion, FW_HELD, FW_DECIDED);
}

static bool decides(const combination *self, fw_future *settled) {
    return self->rule == FIRST_SETTLED ||
           (self->rule == FIRST_SUCCESS && fw_future_outcome(settled) == FW_OK);
}

static void settle_from_all(combination *self) {
    for (size_t i = 0; i < self->count; i++) {
        if (fw_future_outcome(self->inputs[i].future) == FW_OK) continue;
        fw_future_settle_as(&self->future, self->inputs[i].future);
        return;
    }
    fw_future_settle(&self->future, FW_OK);
}

/* Each user releases what it saw of the inputs to the last one, which acquires it. */
static void leave(combination *self, size_t users) {
    if (fw_fetch_sub(&self->users, users, FW_ACQ_REL) != users) return;
    if (claim(self)) settle_from_all(self);
    for (size_t i = 0; i < self->count; i++) fw_future_release(self->inputs[i].future);
    fw_future_release(&self->future);
}

/* Stops listening, so that a long-lived input does not collect dead listeners. Returns how many
 * users that removes. */
static size_t stop_listening(combination *self) {
    size_t removed = 0;
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        removed += fw_completion_unlisten(&each->future->completion, &each->listener);
    return removed;
}

/* The waiter may be running one of them itself, so this cannot be left to it. Newest first, or a
 * worker that one cancellation frees would start the next task. */
static void cancel_inputs(combination *self) {
    for (size_t i = self->count; i-- > 0;) fw_future_cancel(self->inputs[i].future);
}

static void on_input_settled(input *settled) {
    combination *self = settled->listener.owner;
    size_t users = 1;
    if (decides(self, settled->future) && claim(self)) {
        users += stop_listening(self);
        if (self->rule == FIRST_SUCCESS) {
            cancel_inputs(self);
            self->future.value = settled->future;
            fw_future_settle(&self->future, FW_OK);
        } else {
            fw_future_settle_as(&self->future, settled->future);
        }
    } else if (fw_completion_state(&self->future.completion) & FW_IS_AWAITED) {
        fw_stalls_review(); /* this input may have been its waiter's last hope */
    }
    leave(self, users);
}

static void hear(fw_listener *listener) {
    input *settled = FW_CONTAINER_OF(listener, input, listener);
    if (listener->is_last) fw_future_release(settled->future);
    on_input_settled(settled);
}

static bool detach(fw_future *future) {
    combination *self = FW_CONTAINER_OF(future, combination, future);
    size_t users = fw_load(&self->users, FW_RELAXED);
    while (users > 0 &&
           !fw_compare_exchange(&self->users, &users, users + 1, FW_RELAXED, FW_RELAXED))
        continue;
    if (users > 0) leave(self, 1 + stop_listening(self));
    return false; /* the last user releases the travelling reference */
}

/* An input that has settled matters only if it is about to decide, as the last one always is. */
static void add_inputs(fw_future *future, fw_search *search) {
    combination *self = FW_CONTAINER_OF(future, combination, future);
    if (!fw_search_is_first_visit(search)) return;
    bool has_added = false;
    for (size_t i = self->count; i-- > 0;) {
        fw_future *each = self->inputs[i].future;
        if (fw_future_is_settled(each) && !decides(self, each) && (has_added || i > 0)) continue;
        fw_search_add(search, each, self->rule != ALL_SETTLED && self->count > 1);
        has_added = true;
    }
}

static void listen_to_inputs(combination *self) {
    for (input *each = self->inputs; each < self->inputs + self->count; each++)
        if (!fw_completion_listen(&each->future->completion, &each->listener))
            on_input_settled(each);
    /* A decider may have gone through the inputs before this had listened to them all. */
    bool is_decided = fw_future_stage(&self->future) != FW_HELD;
    leave(self, 1 + (is_decided ? stop_listening(self) : 0));
}

static fw_status check_inputs(fw_future *const *inputs, size_t count, rule chosen) {
    if (count == 0) return chosen == ALL_SETTLED ? FW_OK : FW_NO_INPUTS;
    bool fits = !inputs || count <= SIZE_MAX / 4 / sizeof(input);
    return fits ? fw_futures_check(inputs, count) : FW_NO_MEMORY;
}

static fw_status combine(fw_future **handle, fw_future *const *inputs, size_t count, rule chosen) {
    static const fw_future_type type = {FW_FUTURE_WORK, .detach = detach, .add_inputs = add_inputs};
    fw_status status = check_inputs(inputs, count, chosen);
    if (status != FW_OK) return fw_future_refuse(NULL, handle, status);
    combination *self =
        fw_future_create(sizeof *self + count * sizeof(input), &type, FW_HELD, NULL, NULL);
    if (!self) return fw_future_refuse(NULL, handle, FW_NO_MEMORY);
    self->rule = chosen;
    self->users = count + 1;
    self->count = count;
    for (size_t i = 0; i < count; i++) {
        self->inputs[i] = (input){{.notify = hear, .owner = self}, inputs[i]};
        fw_future_retain(inputs[i]);
    }
    fw_future_hand_out(&self->future, handle);
    listen_to_inputs(self);
    return FW_OK;
}

fw_status fw_future_all_of(fw_future **future, fw_future *const *inputs, size_t count) {
    return combine(future, inputs, count, ALL_SETTLED);
}

fw_status fw_future_any_of(fw_future **future, fw_future *const *inputs, size_t count) {
    return combine(future, inputs, count, FIRST_SETTLED);
}

fw_status fw_future_first_success(fw_future **future, fw_future *const *inputs, size_t count) {
    return combine(future, inputs, count, FIRST_SUCCESS);
}

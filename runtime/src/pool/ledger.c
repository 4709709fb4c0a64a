/* The handle checks of FW_CHECKED builds. */
#include <forkwise/detail/ledger.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct fw_ledger {
    uint64_t number; /* never reused, so a handle that outlives its task is still told apart */
    size_t forks, pending, capacity;
    bool is_joined[];
} fw_ledger;

/* Stands for a ledger that there was no memory for. Its task goes unchecked. */
static fw_ledger unchecked;

_Noreturn static void report(const char *task, const char *misuse) {
    fprintf(stderr, "forkwise: task %s: %s\n", task, misuse);
    abort();
}

static fw_ledger *with_room(fw_ledger *ledger) {
    static FW_ATOMIC(uint64_t) last_number;
    if (ledger && ledger->forks < ledger->capacity) return ledger;
    size_t capacity = ledger ? 2 * ledger->capacity : 16;
    fw_ledger *grown = realloc(ledger, sizeof *ledger + capacity);
    if (!grown) {
        free(ledger);
        return &unchecked;
    }
    if (capacity == 16)
        *grown = (fw_ledger){.number = fw_fetch_add(&last_number, 1, FW_RELAXED) + 1};
    grown->capacity = capacity;
    return grown;
}

fw_ticket fw_ledger_fork(fw_ledger **slot) {
    if (*slot != &unchecked) *slot = with_room(*slot);
    fw_ledger *ledger = *slot;
    if (ledger == &unchecked) return (fw_ticket){0, 0};
    ledger->is_joined[ledger->forks] = false;
    ledger->pending++;
    return (fw_ticket){ledger->number, ledger->forks++};
}

void fw_ledger_join(fw_ledger *ledger, fw_ticket ticket, const char *task) {
    if (ledger == &unchecked) return;
    if (!ledger || ticket.ledger != ledger->number || ticket.fork >= ledger->forks)
        report(task, "a handle was joined by a task that did not fork it");
    if (ledger->is_joined[ticket.fork]) report(task, "a handle was joined twice");
    ledger->is_joined[ticket.fork] = true;
    ledger->pending--;
}

void fw_ledger_join_all(fw_ledger *ledger) {
    if (!ledger || ledger == &unchecked) return;
    for (size_t fork = ledger->forks; ledger->pending > 0; ledger->is_joined[fork] = true)
        ledger->pending -= !ledger->is_joined[--fork];
}

void fw_ledger_close(fw_ledger *ledger, const char *task) {
    if (!ledger || ledger == &unchecked) return;
    if (ledger->pending > 0) report(task, "it returned without joining a handle");
    free(ledger);
}

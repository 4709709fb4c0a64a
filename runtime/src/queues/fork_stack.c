#include "queues/fork_stack.h"

#include "base/memory.h"

#include <stdlib.h>

FW_THREAD_LOCAL fw_guards fw_this_guards;

/* Past the end lie the stand-in for every fork that found no room, and the top above it. */
enum { OVERFLOW_RECORDS = 2 };

static size_t bytes_for(size_t capacity) {
    return (capacity + OVERFLOW_RECORDS) * sizeof(fw_record);
}

bool fw_fork_stack_init(fw_fork_stack *stack, uint32_t number, size_t capacity) {
    stack->number = number;
    stack->bottom = fw_reserve_pages(bytes_for(capacity));
    if (!stack->bottom) return false;
    stack->end = stack->bottom + capacity;
    fw_store(&stack->end->marks, FW_DONE, FW_RELAXED);
    fw_store(&stack->head, stack->bottom, FW_RELAXED);
    return (stack->outermost = fw_allocate_lines(sizeof(fw_lineage))) != NULL;
}

void fw_fork_stack_destroy(fw_fork_stack *stack) {
    fw_release_pages(stack->bottom, bytes_for(fw_fork_stack_capacity(stack)));
    for (fw_lineage *lineage = stack->outermost, *next; lineage; lineage = next) {
        next = lineage->above;
        free(lineage);
    }
}

/* A galloping search. */
fw_record *fw_fork_stack_top_from(const fw_fork_stack *stack, fw_record *from) {
    fw_record *top = from;
    ptrdiff_t step = 1;
    for (; step <= stack->end - top && fw_record_is_used(stack, top + step - 1); step *= 2)
        top += step;
    for (step /= 2; step > 0; step /= 2)
        if (step <= stack->end - top && fw_record_is_used(stack, top + step - 1)) top += step;
    return top;
}

fw_record *fw_fork_stack_top(fw_fork_stack *stack) {
    fw_lineage *innermost = fw_load(&stack->lineage, FW_RELAXED);
    return innermost ? fw_fork_stack_top_from(stack, fw_load(&innermost->base, FW_RELAXED))
                     : stack->bottom;
}

/* --- Lineages --- */

bool fw_lineage_reserve(fw_fork_stack *stack) {
    fw_lineage *innermost = fw_load(&stack->lineage, FW_RELAXED);
    if (!innermost || innermost->above) return true;
    if (!(innermost->above = fw_allocate_lines(sizeof(fw_lineage)))) return false;
    innermost->above->below = innermost;
    return true;
}

/* The releases pair with the acquires of those who follow these pointers. */
void fw_lineage_enter(fw_fork_stack *stack, fw_record *base, const fw_theft *theft,
                      fw_run_state run) {
    fw_lineage *below = fw_load(&stack->lineage, FW_RELAXED);
    fw_lineage *entered = below ? below->above : stack->outermost;
    fw_lineage *parent = theft ? theft->parent : below;
    fw_store(&entered->base, base, FW_RELAXED);
    fw_store(&entered->parent, parent, FW_RELEASE);
    fw_store(&entered->generation, parent ? fw_load(&parent->generation, FW_RELAXED) + 1 : 0,
             FW_RELAXED);
    fw_store(&entered->victim, theft ? theft->victim : NULL, FW_RELEASE);
    fw_store(&entered->stolen, theft ? theft->record : NULL, FW_RELAXED);
    entered->run = run;
    fw_store(&stack->lineage, entered, FW_RELEASE);
}

void fw_lineage_leave(fw_fork_stack *stack) {
    fw_store(&stack->lineage, fw_load(&stack->lineage, FW_RELAXED)->below, FW_RELEASE);
}

fw_lineage *fw_lineage_at(fw_fork_stack *stack, const fw_record *record) {
    fw_lineage *lineage = fw_load(&stack->lineage, FW_ACQUIRE);
    while (lineage && fw_load(&lineage->base, FW_RELAXED) > record) lineage = lineage->below;
    return lineage;
}

/* Generations must fall along the way, so even a walk through lineages in reuse ends. */
bool fw_may_take(const fw_thief *thief, fw_lineage *lineage) {
    if (!thief->frame) return true;
    size_t own = fw_load(&fw_load(&thief->stack->lineage, FW_RELAXED)->generation, FW_RELAXED);
    for (size_t last = SIZE_MAX; lineage; lineage = fw_load(&lineage->parent, FW_ACQUIRE)) {
        size_t generation = fw_load(&lineage->generation, FW_RELAXED);
        if ((generation <= own && !thief->loop) || generation >= last) break;
        fw_record *stolen = fw_load(&lineage->stolen, FW_RELAXED);
        if (thief->loop ? stolen == thief->loop
                        : fw_load(&lineage->victim, FW_RELAXED) == thief->stack &&
                              stolen >= thief->frame && stolen < thief->top)
            return true;
        last = generation;
    }
    return false;
}

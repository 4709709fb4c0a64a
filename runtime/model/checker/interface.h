/* What the checked C code sees of the checker. */
#ifndef MODEL_CHECKER_INTERFACE_H
#define MODEL_CHECKER_INTERFACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum model_order {
    MODEL_RELAXED,
    MODEL_ACQUIRE,
    MODEL_RELEASE,
    MODEL_ACQ_REL,
    MODEL_SEQ_CST
} model_order;

typedef enum model_operation {
    MODEL_LOAD,
    MODEL_STORE,
    MODEL_EXCHANGE,
    MODEL_ADD,
    MODEL_SUB,
    MODEL_OR,
    MODEL_AND,
    MODEL_SWAP,
    MODEL_FENCE,
    MODEL_LIGHT_BARRIER,
    MODEL_HEAVY_BARRIER
} model_operation;

/* One atomic operation or fence in the source. The linker gathers them into one array. */
typedef struct model_site {
    const char *file, *function, *operand;
    unsigned line;
    model_operation operation;
    model_order written, order; /* they differ while the site is weakened */
    bool is_reached;
} model_site;

/* Each access returns the old value. A fence that is weakened to relaxed does nothing. */
uint64_t model_access(model_site *site, void *atomic, size_t size, uint64_t operand);
bool model_compare_exchange(model_site *site, void *atomic, size_t size, void *expected,
                            uint64_t desired, model_order failure_order);
void model_fence(model_site *site);

/* Gathered by the linker too. */
typedef struct model_scenario {
    const char *name;
    void (*run)(void);
    unsigned executions;  /* how many to draw at random; or 0 for */
    unsigned preemptions; /* every execution that preempts at most this often */
} model_scenario;

/* A number below `limit`, which varies between executions. */
unsigned model_choose(unsigned limit);

/* Returns once every other thread sleeps on a futex, or has ended. */
void model_await_others_asleep(void);

__attribute__((noreturn)) void model_fail(const char *claim, const char *function, const char *file,
                                          unsigned line);

#ifdef __cplusplus
}
#endif

#endif

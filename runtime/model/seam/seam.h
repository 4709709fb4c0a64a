/* What the runtime calls when it is compiled against the headers in this folder. The model checker
 * and the simulated machine each implement it. */
#ifndef MODEL_SEAM_SEAM_H
#define MODEL_SEAM_SEAM_H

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

void model_prefetch(const void *address, bool is_for_write);

/* The processor's time-stamp counter, in nanoseconds. */
uint64_t model_counter(void);

#ifdef __cplusplus
}
#endif

#endif

/* What the checked C code sees of the checker. */
#ifndef MODEL_CHECKER_INTERFACE_H
#define MODEL_CHECKER_INTERFACE_H

#include "seam/seam.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The linker gathers them into one array. */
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

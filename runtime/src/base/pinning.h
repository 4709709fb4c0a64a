/* Giving each of some threads a CPU to itself. */
#ifndef FW_BASE_PINNING_H
#define FW_BASE_PINNING_H

#include "base/cpu_count.h"

/* The order in which CPUs are given out. Zeroed, it has none. */
typedef struct fw_pinning {
    fw_cpus firsts;   /* one of each physical core */
    fw_cpus siblings; /* the others, which come after all of those */
} fw_pinning;

/* A CPU whose core is unknown counts as a core. `root` is as for fw_cgroup_cpu_limit. */
void fw_pinning_init(fw_pinning *pinning, const fw_cpus *allowed, const char *root);

/* The CPU at that place in the order, or -1 past the last. */
int fw_pinning_cpu(const fw_pinning *pinning, int place);

/* Pins the calling thread to that CPU, if there is one. Failure is harmless. */
void fw_pinning_apply(const fw_pinning *pinning, int place);

#endif

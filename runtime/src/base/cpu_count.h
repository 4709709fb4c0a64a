/* Which CPUs, and how many of them, the process may use. */
#ifndef FW_BASE_CPU_COUNT_H
#define FW_BASE_CPU_COUNT_H

#include <sched.h>
#include <stdbool.h>

enum { FW_MOST_CPUS = 8192 };

/* Empty if the kernel refuses to say. */
typedef struct fw_cpus {
    cpu_set_t mask[FW_MOST_CPUS / CPU_SETSIZE];
} fw_cpus;

/* Those that the process was given, however its threads have been pinned since. */
void fw_process_cpus(fw_cpus *cpus);

/* The calling thread's, unless only OpenMP has pinned it before the program began. */
void fw_thread_cpus(fw_cpus *cpus);

/* The smaller of their number and the cgroup quota; at least 1. */
int fw_cpus_usable(const fw_cpus *cpus);

/* The one that the calling thread runs on. */
int fw_current_cpu(void);

/* The tightest cgroup (v1 or v2) quota on this process, rounded up to whole CPUs; INT_MAX if there
 * is none. `root` is put before every path, and is empty outside the tests. */
int fw_cgroup_cpu_limit(const char *root);

#endif

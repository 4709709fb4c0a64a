/* How many CPUs the process may use. */
#ifndef FW_BASE_CPU_COUNT_H
#define FW_BASE_CPU_COUNT_H

/* The tightest cgroup (v1 or v2) quota on this process, rounded up to whole CPUs; INT_MAX if there
 * is none. `root` is put before every path, and is empty outside the tests. */
int fw_cgroup_cpu_limit(const char *root);

#endif

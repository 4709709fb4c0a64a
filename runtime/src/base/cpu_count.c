#include "base/cpu_count.h"

#include "base/kernel_files.h"

#include <forkwise/options.h>

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* --- The quota --- */

static int limit_of(const char *directory) {
    long long quota = 0, period = 0;
    fw_read_numbers(directory, "cpu.max", &quota, &period);
    fw_read_numbers(directory, "cpu.cfs_quota_us", &quota, NULL);
    fw_read_numbers(directory, "cpu.cfs_period_us", &period, NULL);
    if (quota <= 0 || period <= 0 || quota / period >= INT_MAX) return INT_MAX;
    return (int)((quota - 1) / period + 1);
}

/* Every ancestor's quota binds. Walking up also covers a container, which is told the host's path
 * for its group but sees that group at the mount point. */
static int tightest_limit(const char *root, const char *mount, char *group) {
    for (int limit = INT_MAX;;) {
        char directory[PATH_MAX];
        int length = snprintf(directory, sizeof directory, "%s%s%s", root, mount, group);
        int here = length > 0 && (size_t)length < sizeof directory ? limit_of(directory) : INT_MAX;
        if (here < limit) limit = here;
        char *slash = strrchr(group, '/');
        if (!slash) return limit;
        *slash = '\0';
    }
}

/* The mount point for a v2 line (no controllers) or a v1 line that lists "cpu"; otherwise NULL. */
static const char *mount_for(char *controllers) {
    if (!*controllers) return "/sys/fs/cgroup";
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0) return "/sys/fs/cgroup/cpu";
    return NULL;
}

int fw_cgroup_cpu_limit(const char *root) {
    int limit = INT_MAX;
    FILE *file = fw_open_in(root, "proc/self/cgroup");
    if (!file) return limit;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* ID:CONTROLLERS:GROUP */
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const char *mount = group ? mount_for(controllers) : NULL;
        int here = mount ? tightest_limit(root, mount, group) : INT_MAX;
        if (here < limit) limit = here;
    }
    fclose(file);
    return limit;
}

/* --- The masks --- */

static fw_cpus at_load;

static void read_mask(fw_cpus *cpus) {
    if (sched_getaffinity(0, sizeof cpus->mask, cpus->mask) != 0) memset(cpus, 0, sizeof *cpus);
}

/* Before the program's own constructors, which may make a pool. */
__attribute__((constructor(101))) static void remember_mask(void) {
    read_mask(&at_load);
}

/* Under OMP_PROC_BIND libgomp pins the main thread as it loads, which may be before this library
 * does. Its places are then the only record of the other CPUs. Only libgomp has the last symbol. */
__attribute__((weak)) int omp_get_num_places(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *ids);
__attribute__((weak)) int acc_on_device(int device);

void fw_process_cpus(fw_cpus *cpus) {
    *cpus = at_load;
    if (!acc_on_device || !omp_get_num_places || !omp_get_place_num_procs ||
        !omp_get_place_proc_ids)
        return;
    for (int place = omp_get_num_places(); place-- > 0;) {
        int count = omp_get_place_num_procs(place);
        int ids[count + 1];
        omp_get_place_proc_ids(place, ids);
        while (count-- > 0) CPU_SET_S(ids[count], sizeof cpus->mask, cpus->mask);
    }
}

void fw_thread_cpus(fw_cpus *cpus) {
    read_mask(cpus);
    if (memcmp(cpus, &at_load, sizeof *cpus) == 0) fw_process_cpus(cpus);
}

int fw_cpus_usable(const fw_cpus *cpus) {
    int allowed = CPU_COUNT_S(sizeof cpus->mask, cpus->mask), quota = fw_cgroup_cpu_limit("");
    return allowed < 1 ? 1 : allowed < quota ? allowed : quota;
}

int fw_current_cpu(void) {
    return sched_getcpu();
}

int fw_usable_cpus(void) {
    fw_cpus cpus;
    fw_thread_cpus(&cpus);
    return fw_cpus_usable(&cpus);
}

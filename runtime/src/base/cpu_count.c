#include "base/cpu_count.h"

#include <forkwise/options.h>

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CPUS = 8192 };

static FILE *open_in(const char *directory, const char *name) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

/* Leaves a number alone where the file has none, as for the quota "max". */
static void read_numbers(const char *directory, const char *name, long long *first,
                         long long *second) {
    FILE *file = open_in(directory, name);
    if (!file) return;
    char line[64], *rest;
    if (fgets(line, sizeof line, file)) {
        *first = strtoll(line, &rest, 10);
        if (second) *second = strtoll(rest, NULL, 10);
    }
    fclose(file);
}

static int limit_of(const char *directory) {
    long long quota = 0, period = 0;
    read_numbers(directory, "cpu.max", &quota, &period);
    read_numbers(directory, "cpu.cfs_quota_us", &quota, NULL);
    read_numbers(directory, "cpu.cfs_period_us", &period, NULL);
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
    FILE *file = open_in(root, "proc/self/cgroup");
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

int fw_usable_cpus(void) {
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    int allowed = sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
    int quota = fw_cgroup_cpu_limit("");
    return allowed < quota ? allowed : quota;
}

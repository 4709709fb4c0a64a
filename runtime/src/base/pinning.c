#include "base/pinning.h"

#include "base/kernel_files.h"

#include <limits.h>

static bool has(const fw_cpus *cpus, int cpu) {
    return CPU_ISSET_S(cpu, sizeof cpus->mask, cpus->mask);
}

static void add(fw_cpus *cpus, int cpu) {
    CPU_SET_S(cpu, sizeof cpus->mask, cpus->mask);
}

/* A core goes by its lowest CPU, with which the kernel's list of them begins. */
static int core_of(int cpu, const char *root) {
    char directory[PATH_MAX];
    long long lowest = cpu;
    snprintf(directory, sizeof directory, "%s/sys/devices/system/cpu/cpu%d/topology", root, cpu);
    fw_read_numbers(directory, "thread_siblings_list", &lowest, NULL);
    return lowest >= 0 && lowest < cpu ? (int)lowest : cpu;
}

void fw_pinning_init(fw_pinning *pinning, const fw_cpus *allowed, const char *root) {
    *pinning = (fw_pinning){};
    fw_cpus cores = {};
    for (int cpu = 0; cpu < FW_MOST_CPUS; cpu++) {
        if (!has(allowed, cpu)) continue;
        int core = core_of(cpu, root);
        add(has(&cores, core) ? &pinning->siblings : &pinning->firsts, cpu);
        add(&cores, core);
    }
}

int fw_pinning_cpu(const fw_pinning *pinning, int place) {
    for (int cpu = 0; cpu < FW_MOST_CPUS; cpu++)
        if (has(&pinning->firsts, cpu) && place-- == 0) return cpu;
    for (int cpu = 0; cpu < FW_MOST_CPUS; cpu++)
        if (has(&pinning->siblings, cpu) && place-- == 0) return cpu;
    return -1;
}

void fw_pinning_apply(const fw_pinning *pinning, int place) {
    int cpu = fw_pinning_cpu(pinning, place);
    if (cpu < 0) return;
    fw_cpus one = {};
    add(&one, cpu);
    sched_setaffinity(0, sizeof one.mask, one.mask);
}

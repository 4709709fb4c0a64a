/* The default thread count, from the affinity mask and from cgroup trees made up for the test. */
#include "base/cpu_count.h"
#include "file_tree.h"

#include <limits.h>
#include <sched.h>

#define GROUPS "proc/self/cgroup"
#define V2 "sys/fs/cgroup/"
#define V1 "sys/fs/cgroup/cpu/"

static int limit_in(const file *files) {
    char root[] = "cgroup-XXXXXX";
    make_tree(root, files);
    int limit = fw_cgroup_cpu_limit(root);
    remove_tree(root);
    return limit;
}

#define CHECK_LIMIT(expected, ...) \
    CHECK_EQUAL(limit_in((const file[]){__VA_ARGS__, {NULL, NULL}}), expected)

TEST(a_v2_quota_is_rounded_up) {
    CHECK_LIMIT(2, {GROUPS, "0::/\n"}, {V2 "cpu.max", "200000 100000\n"});
    CHECK_LIMIT(3, {GROUPS, "0::/\n"}, {V2 "cpu.max", "200001 100000\n"});
    CHECK_LIMIT(1, {GROUPS, "0::/\n"}, {V2 "cpu.max", "1000 100000\n"});
    CHECK_LIMIT(INT_MAX, {GROUPS, "0::/\n"}, {V2 "cpu.max", "max 100000\n"});
}

TEST(the_tightest_ancestor_binds_and_a_sibling_does_not) {
    CHECK_LIMIT(3, {GROUPS, "0::/a/b:c/d\n"}, {V2 "a/cpu.max", "800000 100000\n"},
                {V2 "a/b:c/cpu.max", "150000 50000\n"}, {V2 "a/b:c/d/cpu.max", "max 100000\n"},
                {V2 "a/other/cpu.max", "100000 100000\n"});
}

TEST(a_v1_quota_comes_from_the_cpu_controller_alone) {
    const file groups = {GROUPS, "5:cpuset:/set\n4:cpuacct,cpu:/job\n1:name=systemd:/set\n0::/\n"};
    const file period = {V1 "job/cpu.cfs_period_us", "100000\n"};
    CHECK_LIMIT(4, groups, period, {V1 "job/cpu.cfs_quota_us", "350000\n"},
                {V1 "set/cpu.cfs_quota_us", "100000\n"}, {V1 "set/cpu.cfs_period_us", "100000\n"});
    CHECK_LIMIT(INT_MAX, groups, period, {V1 "job/cpu.cfs_quota_us", "-1\n"});
}

TEST(a_container_finds_its_group_at_the_mount_point) {
    CHECK_LIMIT(2, {GROUPS, "3:cpu,cpuacct:/docker/0123abcd\n"},
                {V1 "cpu.cfs_quota_us", "200000\n"}, {V1 "cpu.cfs_period_us", "100000\n"});
}

TEST(missing_and_damaged_files_are_no_limit) {
    CHECK_LIMIT(INT_MAX, {V2 "cpu.max", "100000 100000\n"});
    CHECK_LIMIT(INT_MAX, {GROUPS, "\nnonsense\n0:\n"}, {V2 "cpu.max", "100000 100000\n"});
    CHECK_LIMIT(INT_MAX, {GROUPS, "0::/"}, {V2 "cpu.max", ""});
    CHECK_LIMIT(INT_MAX, {GROUPS, "0::/"}, {V2 "cpu.max", "100000 0\n"});
    CHECK_LIMIT(INT_MAX, {GROUPS, "0::/"}, {V2 "cpu.max", "99999999999999999999999 1\n"});
}

static void check_default_threads(int expected) {
    CHECK_EQUAL(fw_usable_cpus(), expected);
    fw_pool *pool = create_pool((fw_pool_options){0});
    CHECK_EQUAL(counts_of(pool).threads, expected);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(the_default_is_the_smaller_of_the_mask_and_the_quota) {
    cpu_set_t given, one;
    CHECK(sched_getaffinity(0, sizeof given, &given) == 0);
    int quota = fw_cgroup_cpu_limit("");
    check_default_threads(CPU_COUNT(&given) < quota ? CPU_COUNT(&given) : quota);

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    check_default_threads(1);
    CHECK(sched_setaffinity(0, sizeof given, &given) == 0);
}

#include "runner/activity.hpp"

#include "support/collections.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace forkwise::runner {
namespace {

int busy() {
    return 1;
}
int idle() {
    return 0;
}

/// Over 100 ns.
Activity of(const std::vector<ThreadActivity> &threads) {
    Activity activity;
    activity.elapsed_ns = 100;
    for (const ThreadActivity &thread : threads)
        activity.threads[static_cast<pid_t>(activity.threads.size())] = thread;
    return activity;
}

TEST(Disturbance, IsAPinnedThreadThatWaited) {
    EXPECT_TRUE(of({{90, 10, {0}}}).disturbed(idle));
    EXPECT_FALSE(of({{98, 2, {0}}}).disturbed(busy));
    EXPECT_FALSE(of({{10, 0, {0}}}).disturbed(busy)); // It slept.
}

TEST(Disturbance, IsOneThreadOfManyThatLostMuch) {
    std::vector<ThreadActivity> threads(64);
    for (unsigned cpu = 0; cpu < 64; cpu++) threads[cpu] = {100, 0, {cpu}};
    threads[7] = {90, 10, {7}};
    EXPECT_FALSE(of(threads).disturbed(busy));
    threads[7] = {50, 50, {7}};
    EXPECT_TRUE(of(threads).disturbed(idle));
}

TEST(Disturbance, IsNotThreadsThatWaitForEachOther) {
    EXPECT_FALSE(of({{50, 50, {0}}, {50, 50, {0}}}).disturbed(busy));
    EXPECT_FALSE(of({{50, 30, {0}}, {40, 30, {0, 1}}}).disturbed(idle));
    EXPECT_TRUE(of({{33, 66, {0}}, {33, 66, {0}}}).disturbed(busy));
}

TEST(Disturbance, IsNotClaimedWhereTheKernelCountsNoWaits) {
    EXPECT_FALSE(of({{NAN, NAN, {0}}}).disturbed(busy));
}

} // namespace
} // namespace forkwise::runner

#include "runner/registry.hpp"
#include "runner/span.hpp"
#include "runner/timeline.hpp"

#include <gmock/gmock.h>

extern "C" int64_t shapes_clock;

namespace forkwise::runner {
namespace {

using testing::ElementsAre;

Trial trial_of(const std::string &shape) {
    Request request;
    request.params["shape"] = shape;
    return {find_workload("shapes", FW_BUILD_TRACED), request};
}

/// Work, span, forks, and the most forks pending.
std::vector<double> figures(const Shape &shape) {
    return {shape.work_ns, shape.span_ns, static_cast<double>(shape.forks),
            static_cast<double>(shape.most_pending)};
}

std::vector<double> traced(const std::string &shape) {
    Trial trial = trial_of(shape);
    return figures(Tracer([] { return shapes_clock; }, 1000).trace(trial, 0));
}

TEST(Span, OfABalancedTreeIsOnePathDownAndUp) {
    EXPECT_THAT(traced("balanced"), ElementsAre(16 * 100 + 15 * 3, 100 + 4 * 3, 15, 4));
}

TEST(Span, FollowsEachJoinsOwnFork) {
    EXPECT_THAT(traced("staggered"), ElementsAre(155, 105, 2, 2));
}

TEST(Span, OfJoinAllIsTheLongestFork) {
    EXPECT_THAT(traced("fan"), ElementsAre(115, 75, 3, 3));
}

TEST(Span, OfALoopIsOneGrain) {
    EXPECT_THAT(traced("loop"), ElementsAre(800, 100, 7, 3));
}

TEST(Span, LeavesOutTheClocksCostAndAnInterruptOfOneRun) {
    static int readings = 0;
    Tracer tracer([] { return shapes_clock += ++readings == 4 ? 5000 : 25; }, 1000);
    Trial trial = trial_of("staggered");
    EXPECT_GT(tracer.trace(trial, 25).span_ns, 5000);
    EXPECT_THAT(figures(tracer.trace(trial, 25)), ElementsAre(155, 105, 2, 2));
}

TEST(Timeline, SharesOutExactlyTheWindow) {
    Timeline timeline(2);
    timeline.note_at(0, FW_SEARCHING, 50);
    timeline.note_at(0, FW_WORKING, 110);
    timeline.note_at(0, FW_ASLEEP, 170);
    timeline.note_at(0, FW_WORKING, 250);
    EXPECT_THAT(timeline.totals(0, {100, 200}), ElementsAre(60, 10, 30));
    EXPECT_THAT(timeline.totals(1, {100, 200}), ElementsAre(0, 0, 100));
}

TEST(Timeline, ShowsASpareOnlyIfItRan) {
    Timeline timeline(2);
    EXPECT_EQ(timeline.workers(), 2U);
    timeline.note_at(2, FW_WORKING, 1);
    EXPECT_EQ(timeline.workers(), 3U);
}

} // namespace
} // namespace forkwise::runner

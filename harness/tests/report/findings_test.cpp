// Each finding, on runs where the right answer is known.

#include "synthetic_run.hpp"

#include "plan/settings.hpp"
#include "report/report.hpp"

#include <gmock/gmock.h>

namespace forkwise::synthetic {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

double number(std::int64_t value) {
    return static_cast<double>(value);
}

void fail(Cell &cell, Status status, const Counters &counters = {}) {
    Sample sample;
    sample.round = static_cast<int>(cell.samples.size()) + 1;
    sample.status = status;
    cell.add(sample, counters);
}

const Grid ladder = {
    "tree", {1000}, {100, 1000, 10'000, 100'000, 1'000'000}, {"central", "steal", "fifo"}, {2}};

Model executor_costing(double overhead_ns) {
    return [overhead_ns](const CellKey &key) {
        return number(key.threshold) + (key.scheduler == "central" ? overhead_ns : 0);
    };
}

std::string executor_report(const Model &screening, const Model &confirming) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    add_controls(sweep, "steal");
    screen(sweep, screening);
    confirm(run, sweep, confirming);
    return summary_of(run);
}

TEST(ExecutorFinding, TheHeadlineIsTheTaskSizeThatTies) {
    EXPECT_THAT(executor_report(executor_costing(300), executor_costing(300)),
                HasSubstr("on recursive work it ties once a task lasts 10.0 µs (margin 7%)."));
    EXPECT_THAT(executor_report(executor_costing(0), executor_costing(0)),
                HasSubstr("ties even with tasks of 100 ns"));
    EXPECT_THAT(executor_report(executor_costing(1e6), executor_costing(1e6)),
                HasSubstr("no tie is shown (it is slower at 1.00 ms, the largest size)"));
}

TEST(ExecutorFinding, FreshRoundsOverruleALuckyScreening) {
    EXPECT_THAT(executor_report(executor_costing(300), executor_costing(3000)),
                HasSubstr("ties once a task lasts 100 µs (margin 7%)."));
}

TEST(ExecutorFinding, OnlyTheCellsAroundTheTieAreConfirmed) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    screen(sweep, executor_costing(300));
    const std::vector<CellKey> before = report::headline_cells(run, sweep);
    ASSERT_EQ(before.size(), 6U);
    EXPECT_EQ(before.front().threshold, 1000);
    EXPECT_EQ(before.back().threshold, 100'000);
    EXPECT_THAT(summary_of(run), HasSubstr("(margin 7%, unconfirmed)"));

    confirm(run, sweep, executor_costing(30'000));
    EXPECT_EQ(report::headline_cells(run, sweep), before);
}

TEST(ExecutorFinding, AFailedExecutorNeverTies) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    screen(sweep, executor_costing(0));
    for (Cell &cell : sweep.cells)
        if (cell.key.scheduler == "central") fail(cell, Status::wrong);
    const std::string report = summary_of(run);
    EXPECT_THAT(report, HasSubstr("5 of 15 cells failed (5 wrong)"));
    EXPECT_THAT(report, HasSubstr("no tie is shown"));
}

TEST(ExecutorFinding, AWideMarginDoesNotMoveTheTie) {
    const Model biased_control = [](const CellKey &key) {
        return executor_costing(200)(key) * (key.arm == Arm::control ? 1.5 : 1);
    };
    EXPECT_THAT(executor_report(biased_control, biased_control),
                ContainsRegex("ties once a task lasts 10.0 µs \\(margin 5.%"));
}

TEST(Margin, ANoisyControlWidensIt) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    add_controls(sweep, "steal");
    screen(sweep, executor_costing(0), 0.2);
    EXPECT_THAT(summary_of(run), ContainsRegex("so the margin is [2-9][0-9]%"));
}

std::string published_report(int cpus, const Model &model) {
    auto run = empty_run(cpus);
    Sweep &sweep = add_sweep(run, "published",
                             {"sum",
                              {10'000, 100'000, 1'000'000},
                              {2, 1000, 10'000},
                              {"serial", "steal"},
                              {1, 2, 4, 8}});
    screen(sweep, model);
    confirm(run, sweep, model);
    return summary_of(run);
}

double like_the_tutorial(const CellKey &key) {
    if (key.scheduler == serial_scheduler) return number(key.size);
    return number(key.size) * (key.threshold == 2 ? 40 : 4) * (1 + key.threads / 8.0);
}

double ideal(const CellKey &key) {
    return number(key.size) / key.threads;
}

TEST(PublishedClaims, HoldOnDataLikeTheTutorials) {
    const std::string report = published_report(8, like_the_tutorial);
    EXPECT_THAT(report, HasSubstr("ten times a large one holds for steal"));
    EXPECT_THAT(report, HasSubstr("do not always help holds for steal"));
    EXPECT_THAT(report, HasSubstr("beats the plain loop holds for steal"));
    EXPECT_THAT(report, ContainsRegex("1,000,000 \\| 2 \\|[^\n]*\\| 300 / 278 / 268 \\| 7 \\|"));
}

TEST(PublishedClaims, FailOnAnIdealRuntime) {
    const std::string report = published_report(8, ideal);
    EXPECT_THAT(report, HasSubstr("ten times a large one does not hold for steal"));
    EXPECT_THAT(report, HasSubstr("do not always help does not hold for steal"));
    EXPECT_THAT(report, HasSubstr("beats the plain loop does not hold for steal"));
}

TEST(PublishedClaims, OversubscribedCellsDecideNothing) {
    const std::string report = published_report(
        2, [](const CellKey &key) { return key.threads > 2 ? 1.0 : like_the_tutorial(key); });
    EXPECT_THAT(report, HasSubstr("do not always help is not testable here"));
    EXPECT_THAT(report, HasSubstr("beats the plain loop holds for steal"));
    EXPECT_THAT(report, HasSubstr("| 4 threads\\* |"));
}

TEST(EfficiencyFinding, NamesTheSmallestTaskThatKeepsHalf) {
    auto run = empty_run(2);
    screen(add_sweep(run, "efficiency",
                     {"tree", {1000}, {10, 100, 1000}, {"serial", "central", "steal", "tbb"}, {2}}),
           [](const CellKey &key) {
               const std::map<std::string, double> overhead = {
                   {"serial", 0}, {"steal", 2}, {"tbb", 80}, {"central", 5000}};
               return (number(key.threshold) + overhead.at(key.scheduler)) / key.threads;
           });
    EXPECT_THAT(summary_of(run),
                HasSubstr("not reached on central, 10.0 ns or less on steal and 100 ns on tbb"));
}

TEST(StarvationFinding, IsAnOutcomeAndNotAFailure) {
    auto run = empty_run(2);
    Cell &blocked = add_sweep(run, "starvation", {"sum", {1000}, {10}, {"central"}, {2}}).cells[0];
    blocked.key.params = {{"waiting", "block"}};
    blocked.may_starve = true;
    fail(blocked, Status::starved, {{"threads_needed", 128}});
    screen(add_sweep(run, "starvation", {"sum", {1000}, {10}, {"central", "steal"}, {1}}), ideal);

    const std::string report = summary_of(run);
    EXPECT_THAT(report,
                HasSubstr("central with waiting=block starved on 2 threads and would need "
                          "128. One thread is enough for default central and default steal."));
    EXPECT_THAT(report, Not(HasSubstr("failed")));
}

TEST(LatencyFinding, GivesEachSchedulersPercentilesAndAChart) {
    auto run = empty_run(2);
    Sweep &sweep =
        add_sweep(run, "latency", {"latency", {1000}, {1000}, {"central", "steal"}, {2}});
    screen(sweep, ideal);
    for (Cell &cell : sweep.cells) {
        const double median = cell.key.scheduler == "steal" ? 2000 : 5000;
        cell.counters["p50_ns"].assign(cell.samples.size(), median);
        cell.counters["p99_ns"].assign(cell.samples.size(), 10 * median);
    }
    const Written written({run});
    EXPECT_THAT(written.file("report.md"),
                HasSubstr("5.00 µs and 50.0 µs on central; 2.00 µs and 20.0 µs on steal"));
    EXPECT_THAT(written.file("charts/latency-2-threads.svg"), HasSubstr("p99.9"));
}

TEST(Comparison, NamesTheFastestCellOfOneWorkload) {
    auto run = empty_run(2);
    screen(
        add_sweep(run, "", {"sum", {1000}, {2, 64}, {"serial", "central", "steal"}, {1, 2, 4}}),
        [](const CellKey &key) {
            return ideal(key) * (key.threshold == 2 ? 5 : 1) * (key.scheduler == "central" ? 3 : 1);
        },
        0);
    EXPECT_THAT(
        summary_of(run),
        ContainsRegex("the fastest is steal on 2 threads at threshold 64: 500 ns, a speed-up "
                      "of 2.00x.*central, takes 3.00x.*slower"));
}

TEST(Comparison, AveragesGeometricallyOverTheCasesThatBothFinished) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "", {"fib", {2, 8, 32}, {1}, {"steal", "tbb"}, {2}});
    screen(
        sweep, [](const CellKey &key) { return key.scheduler == "tbb" ? number(key.size) : 1; }, 0);
    EXPECT_THAT(summary_of(run), HasSubstr("| tbb | 8.00x \\[2.00, 32.0\\] |"));

    fail(sweep.cells.back(), Status::crashed);
    EXPECT_THAT(summary_of(run), HasSubstr("| tbb | 4.00x \\[2.00, 8.00\\] in 2 cases |"));
}

TEST(ForkCounts, StandBesideTheTasksRecorded) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "", {"fib", {20}, {1}, {"adaptive"}, {2}});
    screen(sweep, ideal);
    Sample untimed;
    untimed.phase = Phase::count;
    sweep.cells[0].add(untimed, {{"forks_written", 10'000}, {"tasks_recorded", 50}});
    const std::string report = summary_of(run);
    EXPECT_THAT(report, HasSubstr("turns most small forks into plain calls"));
    EXPECT_THAT(report, HasSubstr("| 10,000 | 50 | 0.500% |"));
}

TEST(Findings, SurviveSweepsThatDoNotFitThem) {
    for (const std::string &finding : finding_names()) {
        for (const char *scheduler : {"serial", "steal", "central"}) {
            auto run = empty_run(1);
            Sweep &sweep = add_sweep(run, finding, {"tree", {5}, {0}, {scheduler}, {2}});
            EXPECT_THAT(summary_of(run), HasSubstr("1 cell did not run"));
            screen(sweep, ideal);
            EXPECT_THAT(summary_of(run), Not(HasSubstr("nan"))) << finding << " " << scheduler;
        }
    }
}

} // namespace
} // namespace forkwise::synthetic

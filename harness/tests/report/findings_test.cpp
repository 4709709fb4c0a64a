// Each finding, on runs where the right answer is known.

#include "synthetic_run.hpp"

#include "analysis/findings.hpp"
#include "plan/settings.hpp"
#include "report/report.hpp"
#include "support/text.hpp"

#include <gmock/gmock.h>

#include <random>

namespace forkwise::synthetic {
namespace {

using ::testing::AllOf;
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
                HasSubstr("On recursive work, it ties from tasks of 10.0 µs."));
    EXPECT_THAT(executor_report(executor_costing(0), executor_costing(0)),
                HasSubstr("ties even with tasks of 100 ns"));
    EXPECT_THAT(executor_report(executor_costing(1e6), executor_costing(1e6)),
                HasSubstr("no tie is shown, and it is slower at 1.00 ms"));
}

TEST(ExecutorFinding, TooFewRoundsOfLargeTasksAreNoLoss) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    screen(sweep, executor_costing(1e6));
    EXPECT_THAT(summary_of(run), HasSubstr("slower with tasks of 1.00 ms, the largest tried."));
    for (Cell &cell : sweep.cells)
        if (cell.key.threshold > 1000) cell.samples.resize(1);
    EXPECT_THAT(summary_of(run), HasSubstr("tasks of 1.00 µs; larger ones are inconclusive."));
}

TEST(ExecutorFinding, FreshRoundsOverruleALuckyScreening) {
    EXPECT_THAT(executor_report(executor_costing(300), executor_costing(3000)),
                HasSubstr("ties from tasks of 100 µs."));
}

TEST(ExecutorFinding, OnlyTheCellsAroundTheTieAreConfirmed) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "executor", ladder);
    screen(sweep, executor_costing(300));
    const std::vector<CellKey> before = cells_to_confirm(run)[sweep.name];
    ASSERT_EQ(before.size(), 6U);
    EXPECT_EQ(before.front().threshold, 1000);
    EXPECT_EQ(before.back().threshold, 100'000);
    EXPECT_THAT(summary_of(run), HasSubstr("10.0 µs (unconfirmed)"));

    confirm(run, sweep, executor_costing(30'000));
    EXPECT_EQ(cells_to_confirm(run)[sweep.name], before);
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
                AllOf(HasSubstr("ties from tasks of 10.0 µs"), HasSubstr("inconclusive: 1.2"),
                      HasSubstr("perhaps from 1.00 µs"), ContainsRegex("the margin is 5.%")));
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
    EXPECT_THAT(report, HasSubstr("ten times a large one (5 to 20 times) holds for steal"));
    EXPECT_THAT(report, HasSubstr("do not always help holds for steal"));
    EXPECT_THAT(report, HasSubstr("beats the plain loop holds for steal"));
    EXPECT_THAT(report, ContainsRegex("1,000,000 \\| 2 \\|[^\n]*\\| 300 / 278 / 268 \\| 7 \\|"));
}

TEST(PublishedClaims, FailOnAnIdealRuntime) {
    const std::string report = published_report(8, ideal);
    EXPECT_THAT(report, HasSubstr("ten times a large one (5 to 20 times) does not hold for steal"));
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
        for (std::size_t round = 1; round <= cell.samples.size(); ++round)
            cell.counters["p999_ns"].push_back(double(round) * 20 * median);
    }
    const Written written({run});
    EXPECT_THAT(written.file("report.md"), HasSubstr("is 5.00 µs on central and 2.00 µs on steal"));
    EXPECT_THAT(written.file("charts/latency-2-threads.svg"),
                AllOf(HasSubstr("p99"), Not(HasSubstr("p99.9"))));
    EXPECT_THAT(written.file("report.md"), HasSubstr("| p99 | p99.9 (mostly noise) |"));
}

TEST(Margin, ComesOnlyFromCellsLikeThoseJudged) {
    auto run = empty_run(2);
    Sweep &noisy = add_sweep(run, "executor", ladder);
    add_controls(noisy, "steal");
    screen(noisy, executor_costing(0), 0.3);
    screen(
        add_sweep(run, "", {"sum", {1000}, {64}, {"central", "steal"}, {2}}),
        [](const CellKey &key) { return key.scheduler == "central" ? 1.2 : 1; }, 0);
    EXPECT_THAT(summary_of(run), HasSubstr("1.20 times slower"));
}

/// Thresholds 16 to 256 are good, and threads past 4 gain nothing.
Run grid_run(const std::map<std::string, double> &factors) {
    auto run = empty_run(8);
    Grid grid = {"sum", {1'000'000}, {4, 16, 64, 256, 1024}, {"serial"}, {1, 2, 4, 8}};
    for (const auto &factor : factors) grid.schedulers.push_back(factor.first);
    const Model model = [&](const CellKey &key) {
        if (key.scheduler == serial_scheduler) return 1e6;
        const double fit = key.threshold == 4 || key.threshold == 1024 ? 1.5 : 1;
        return 1.1e6 * fit * factors.at(key.scheduler) /
               std::min(1.0 * key.threads, 3.9 + key.threads / 40.0);
    };
    Sweep &sweep = add_sweep(run, "", grid);
    screen(sweep, model);
    confirm(run, sweep, model);
    return run;
}

std::string answer_in(const Run &run) {
    const std::string text = summary_of(run);
    return text.substr(0, text.find("\n## ", text.find("## Answer")));
}

TEST(Answer, GivesThresholdsAndThreadsAndTheDefaultAmongTies) {
    EXPECT_THAT(
        answer_in(grid_run({{"adaptive", 0.97}, {"steal", 1}})),
        AllOf(HasSubstr(
                  "use steal, the default: it ties with adaptive. [Evidence](#comparison-sweep-1)"),
              HasSubstr("Use 4 threads: the fewest that tie"),
              HasSubstr("Use a threshold of 16 to 256 elements."),
              HasSubstr("| adaptive | 16 to 256 | 4 |")));
}

TEST(Answer, NamesAWinnerOnlyIfItStandsAlone) {
    EXPECT_THAT(
        answer_in(grid_run({{"adaptive", 1}, {"steal", 50}})),
        ContainsRegex("use adaptive: it is (49|50)\\.. times faster than steal, the default"));
    EXPECT_THAT(answer_in(grid_run({{"adaptive", 1}, {"fifo", 1}, {"steal", 2}})),
                HasSubstr("use fifo or adaptive"));
    EXPECT_THAT(answer_in(grid_run({{"adaptive", 1}, {"central", 1.02}})),
                HasSubstr("central and adaptive tie."));
    EXPECT_THAT(answer_in(grid_run({{"steal", 4}})), HasSubstr("Stay serial for sum"));
}

TEST(Answer, SaysWhetherToSwitchAndWhyAPeerDidNotRun) {
    auto run = grid_run({{"steal", 1}, {"tbb", 1.01}, {"libgomp", 2}, {"java-forkjoin", 1}});
    run.workloads["sum"].digest = "of a user's file";
    for (Cell &cell : run.sweeps[0].cells)
        if (cell.key.scheduler == "java-forkjoin")
            cell.samples[0].status = Status::unsupported, cell.samples[0].message = "it runs no C";
    EXPECT_THAT(
        answer_in(run),
        ContainsRegex("worth it. From libgomp, yes \\((1.9|2.0). times faster\\); from tbb, no."));
    EXPECT_THAT(Written({run}).terminal(),
                HasSubstr("! java-forkjoin could not run sum: it runs no C"));
}

TEST(Answer, GivesTheTimesWhereThereIsNoChoice) {
    auto run = empty_run(2);
    screen(
        add_sweep(run, "", {"sum", {1}, {1}, {"steal"}, {2}}), [](const CellKey &) { return 50; },
        0);
    EXPECT_THAT(answer_in(run), HasSubstr("steal takes 50.0 ns"));
    screen(
        add_sweep(run, "", {"fib", {1}, {1}, {"steal"}, {2}}), [](const CellKey &) { return 70; },
        0);
    run.sweeps[0].name = "both/sum", run.sweeps[1].name = "both/fib";
    EXPECT_THAT(answer_in(run), HasSubstr("| fib | 70.0 ns |\n| sum | 50.0 ns |"));
}

TEST(Answer, IsWithheldOnABusyMachineOrWithTooFewRounds) {
    auto run = grid_run({{"steal", 1}});
    for (Cell &cell : run.sweeps[0].cells)
        for (Sample &sample : cell.samples) sample.disturbed = cell.key.threads == 8;
    EXPECT_THAT(answer_in(run),
                AllOf(HasSubstr("No advice: the machine was busy"), Not(HasSubstr("Use "))));
    for (Cell &cell : run.sweeps[0].cells) cell.samples.resize(5);
    for (Cell &cell : run.sweeps[0].cells)
        for (Sample &sample : cell.samples) sample.disturbed = false;
    EXPECT_THAT(answer_in(run), HasSubstr("No advice: it takes 6 rounds"));
}

TEST(Answer, DoesNotSayToStaySerialIfTheThreadsGainInSomeRounds) {
    auto run = empty_run(2);
    int samples = 0;
    screen(add_sweep(run, "", {"sum", {1000}, {64}, {"serial", "steal"}, {1, 2}}),
           [&](const CellKey &key) { return key.threads == 2 && ++samples <= 4 ? 0.5 : 1; });
    EXPECT_THAT(answer_in(run), AllOf(HasSubstr("No advice: the threads gained much in some"),
                                      Not(HasSubstr("Stay serial"))));
}

TEST(Answer, HasRoomForTheExecutorWhenEachKindOfWorkTiesElsewhere) {
    auto run = grid_run({{"central", 1}, {"steal", 1}, {"adaptive", 1}, {"tbb", 1}});
    for (Cell &cell : run.sweeps[0].cells) cell.counters["leaves"].assign(cell.samples.size(), 99);
    for (const auto &[workload, overhead_ns] :
         {std::pair("tree", 30.0), {"events", 300}, {"latency", 3000}}) {
        Grid grid = ladder;
        grid.workload = workload;
        screen(add_sweep(run, "executor", grid), executor_costing(overhead_ns));
    }
    EXPECT_THAT(answer_in(run),
                AllOf(HasSubstr("Use a threshold"), HasSubstr("keeps up from tasks of 100 µs.")));
}

TEST(Answer, ShowsTheRangeOfSeveralCasesAndNoMean) {
    auto run = empty_run(2);
    screen(
        add_sweep(run, "", {"fib", {1}, {1}, {"steal", "tbb"}, {2}}),
        [](const CellKey &key) { return key.scheduler == "tbb" ? 29 : 1; }, 0);
    screen(
        add_sweep(run, "", {"sum", {1}, {1}, {"steal", "tbb"}, {2}}),
        [](const CellKey &key) { return key.scheduler == "tbb" ? 0.97 : 1; }, 0);
    run.sweeps[0].name = "both/fib", run.sweeps[1].name = "both/sum";
    EXPECT_THAT(answer_in(run),
                HasSubstr("| tbb | 0 | 1 | 1 | 1.03 times faster to 29.0 times slower |"));
}

TEST(Answer, SetsEachValueOfAParameterAgainstItsDefault) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "", {"sum", {10, 20}, {1}, {"steal"}, {2}});
    for (const Cell &cell : std::vector(sweep.cells))
        for (const char *value : {"0", "5", "9"})
            sweep.cells.emplace_back(cell).key.params["spin_us"] = value;
    sweep.sort();
    screen(
        sweep,
        [](const CellKey &key) {
            const std::map<std::string, double> factors = {{"0", key.size == 10 ? 2 : 0.5},
                                                           {"9", 3}};
            return value_or(factors, value_or(key.params, "spin_us"), 1);
        },
        0);
    EXPECT_THAT(answer_in(run),
                AllOf(HasSubstr(R"(Faster in some cases, and slower in others: spin\_us=0.)"),
                      HasSubstr(R"(and faster in none: spin\_us=9.)"),
                      HasSubstr(R"(| spin\_us=5 | 0 | 2 | 0 |)"), Not(HasSubstr("Keep the"))));
}

TEST(Warnings, NameSamplesThatWereCutShort) {
    auto run = grid_run({{"steal", 1}});
    Cell &cell = run.sweeps[0].cells[0];
    cell.counters["cut_short"].assign(cell.samples.size(), 1);
    EXPECT_THAT(summary_of(run), HasSubstr("1 cell had samples that timed less"));
}

TEST(Speedup, AboveTheThreadCountIsExplained) {
    const auto report = [](double on_one, double on_two) {
        auto run = empty_run(2);
        screen(
            add_sweep(run, "", {"sum", {1000}, {64}, {"serial", "steal"}, {1, 2}}),
            [=](const CellKey &key) {
                return is_serial(key.scheduler) ? 1 : 1 / (key.threads == 1 ? on_one : on_two);
            },
            0);
        return summary_of(run);
    };
    EXPECT_THAT(report(1.2, 2.31), AllOf(HasSubstr("exceeds the thread count: serial is not"),
                                         HasSubstr("steal on one thread has 1.20x")));
    EXPECT_THAT(report(0.98, 2.31), HasSubstr("more cores probably bring more cache"));
    EXPECT_THAT(report(0.98, 1.9), Not(HasSubstr("thread count")));
}

TEST(Ratios, AreTheSameInAFindingAndItsTable) {
    const std::string report = executor_report(executor_costing(300), executor_costing(0));
    EXPECT_THAT(report, HasSubstr("ties from tasks of 1.00 µs"));
    EXPECT_THAT(report, ContainsRegex("\n\\| 1.00 µs \\|[^\n]*\\| ties: [^|]*† \\|"));
}

TEST(Units, OnlyNsIsATime) {
    auto run = grid_run({{"steal", 1}});
    run.workloads["sum"].threshold_unit = "nsteps";
    EXPECT_THAT(summary_of(run),
                AllOf(HasSubstr("threshold of 16 to 256 nsteps"), Not(HasSubstr("256 ns each"))));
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

/// A run of any kind with holes, failures and marks in random places, as Ctrl-C or editing leaves
/// it.
Run ragged_run(std::mt19937 &random) {
    const auto one_in = [&](unsigned count) { return random() % count == 0; };
    const auto pick = [&](const Strings &names) { return names[random() % names.size()]; };
    auto run = empty_run(one_in(2) ? 2 : 8);
    run.kind = pick({"run", "run", "tune", "compare"});
    for (const char *name : {"search", "sizes", "search/more"}) {
        Sweep &sweep = add_sweep(run, one_in(2) ? "" : pick(finding_names),
                                 {pick({"sum", "tree", "latency"}),
                                  {1000, 1'000'000},
                                  {2, 10'000},
                                  {"serial", "central", "steal", "tbb"},
                                  {1, 2, 4}});
        sweep.name = name;
        const auto sparseness = unsigned(1 + random() % 12);
        for (const Cell &cell : std::exchange(sweep.cells, {}))
            for (const Arm arm : {Arm::none, Arm::base, Arm::head, Arm::control})
                if (one_in(sparseness) &&
                    (run.kind == "compare" ? arm != Arm::none
                                           : arm == Arm::none || arm == Arm::control))
                    sweep.cells.emplace_back(cell).key.arm = arm;
        for (Cell &cell : sweep.cells) {
            const Model model = [&](const CellKey &key) {
                return ideal(key) * double(1 + key.scheduler.size() % 3);
            };
            measure({&cell}, Phase::screen, one_in(4) ? int(random() % 3) : 7, model);
            measure({&cell}, Phase::confirm, one_in(2) ? 7 : 0, model);
            if (one_in(10)) fail(cell, one_in(2) ? Status::crashed : Status::unsupported);
            if (one_in(30))
                for (Sample &sample : cell.samples) sample.disturbed = true;
        }
    }
    return run;
}

TEST(Findings, KeepToEightyWordsAndRealNumbersOnRaggedRuns) {
    std::mt19937 random(1);
    for (int attempt = 0; attempt < 300; ++attempt) {
        const forkwise::Run run = ragged_run(random);
        cells_to_confirm(run);
        const std::string report = summary_of(run), answer = answer_in(run);
        ASSERT_THAT(report, Not(ContainsRegex("[^a-z](nan|inf)[^a-z]"))) << attempt;
        int words = 0;
        for (const std::string &line : split(answer, '\n'))
            if (line.starts_with("- ")) words += int(ranges::count(line, ' '));
        ASSERT_THAT(words, AllOf(testing::Gt(0), testing::Le(80))) << answer;
    }
}

TEST(Findings, SurviveSweepsThatDoNotFitThem) {
    for (const std::string &finding : finding_names) {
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

// Trends over runs on machines of very different speeds.

#include "synthetic_run.hpp"

#include "analysis/verdict.hpp"

#include <gmock/gmock.h>

namespace forkwise::synthetic {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using Levels = std::vector<double>;

std::string commit(std::size_t number) {
    return "c0000" + std::to_string(10 + number) + "ffff";
}

Run run_at(std::size_t number) {
    auto run = empty_run(2);
    run.user_commit = commit(number);
    run.started = "2000-01-" + std::to_string(10 + number);
    return run;
}

double runner(std::size_t number) {
    return number % 3 == 0 ? 1000 : 2500;
}

/// The latest first, since the order of folders must not matter.
std::vector<Run> runs_of(const Levels &levels) {
    std::vector<Run> runs;
    for (std::size_t number = levels.size(); number-- > 0;)
        screen(add_sweep(runs.emplace_back(run_at(number)), "",
                         {"sum", {1000}, {64}, {"serial", "central", "steal"}, {2}}),
               [&](const CellKey &key) {
                   return runner(number) * (key.scheduler == "steal" ? levels[number] / 2 : 1);
               });
    return runs;
}

Run comparison(const Levels &levels, std::size_t base, std::size_t head) {
    auto run = run_at(head);
    run.kind = "compare";
    run.sides["base"].commit = commit(base);
    Sweep &sweep = add_sweep(run, "", {"sum", {1000}, {64}, {"steal"}, {2}});
    const CellKey key = sweep.cells[0].key;
    sweep.cells.clear();
    for (const Arm arm : compared_arms) sweep.cells.push_back({key.with(arm)});
    const Model model = [&](const CellKey &one) {
        return runner(head) * levels[one.arm == Arm::head ? head : base];
    };
    screen(sweep, model);
    measure({sweep.cells.data(), &sweep.cells[1], &sweep.cells[2]}, Phase::confirm, 24, model);
    return run;
}

TEST(Trend, NamesTheCommitWhereAChangeBeganAndNotTheRunners) {
    const Written written(runs_of({1, 1, 1, 1, 1.2, 1.2, 1.2, 1.2}));
    EXPECT_THAT(
        written.file("report.md"),
        ContainsRegex("## Answer\n\n- At c000014, after c000013: sum, [^\n]*steal became 1.2. "
                      "times slower against serial. .Evidence.\\(#changes\\)\n\n"));
    EXPECT_THAT(written.file("charts/trend-sum.svg"),
                AllOf(HasSubstr("c000014"), HasSubstr("central")));
}

TEST(Trend, IgnoresOneOddRunButNotTheLatest) {
    EXPECT_THAT(Written(runs_of({1, 1, 1.5, 1, 1.03})).terminal(),
                HasSubstr("none is shown to change"));
    EXPECT_THAT(Written(runs_of({1, 1, 1, 0.5})).file("report.md"),
                ContainsRegex("At c000013[^\n]*times faster[^\n]*no later commit"));
}

TEST(Trend, SaysIfTheMachineChangedToo) {
    std::vector<forkwise::Run> runs = runs_of({1, 1, 2, 2});
    runs[0].machine.cpu_model = runs[1].machine.cpu_model = "Another CPU";
    EXPECT_THAT(Written(runs).file("report.md"), HasSubstr("the machine changed there too"));
}

TEST(Trend, ChainsComparisonsOrHoldsThemAgainstOneBase) {
    const Levels levels = {1, 1, 1.3, 1.3, 1.3, 0.65};
    for (const bool chained : {true, false}) {
        std::vector<forkwise::Run> runs;
        for (std::size_t head = 1; head < levels.size(); ++head)
            runs.push_back(comparison(levels, chained ? head - 1 : 0, head));
        if (chained) std::swap(runs[1].started, runs[2].started); // A job overtook another.
        const Written written(runs);
        EXPECT_THAT(written.file("report.md"),
                    AllOf(ContainsRegex("At c000015[^\n]*(1.9|2.0). times faster"),
                          ContainsRegex("At c000012[^\n]*1.(29|30|31) times slower"),
                          Not(HasSubstr("earlier commit")), Not(HasSubstr("gap"))));
        EXPECT_THAT(written.file("report.html"), ContainsRegex("0.6[4-7].x \\("));
    }
}

TEST(Trend, AdmitsAGapBetweenComparisons) {
    const Levels levels = {1, 1, 2, 2};
    EXPECT_THAT(Written({comparison(levels, 0, 1), comparison(levels, 2, 3)}).file("report.md"),
                HasSubstr("A change in such a gap is not seen"));
}

TEST(Trend, TwoCommitsStandSideBySide) {
    EXPECT_THAT(Written(runs_of({1, 2})).terminal(), HasSubstr("Side by side"));
}

} // namespace
} // namespace forkwise::synthetic

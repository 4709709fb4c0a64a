#include "simulated_run.hpp"

#include <set>

namespace forkwise {
namespace {

struct Rounds : testing::Test, SimulatedRun {
    Rounds() {
        run.sweeps = {{"main", "", 6, 0, false, 20, {}}};
        for (std::int64_t size : {1, 2, 3, 4})
            for (const char *scheduler : {"a", "b", "c"})
                run.sweeps[0].cells.push_back({key_for(size, scheduler)});
    }

    Stage stage(double deadline_s = HUGE_VAL) {
        return {"", Phase::screen, {{&run.sweeps[0], run.sweeps[0].keys(), 6}},
                1,  deadline_s,    true};
    }

    static double steady(const CellKey &) { return 100; }
};

TEST_F(Rounds, ArmsAreNeighboursAndTakeEveryOrder) {
    EXPECT_EQ(start(steady).measure(stage()), 6);
    ASSERT_EQ(asked.size(), 72U);
    std::map<std::int64_t, std::set<std::string>> orders;
    std::set<std::int64_t> openers;
    for (std::size_t i = 0; i < asked.size(); i += 3) {
        EXPECT_TRUE(same_job(asked[i], asked[i + 1]) && same_job(asked[i], asked[i + 2]));
        orders[asked[i].size].insert(asked[i].scheduler + asked[i + 1].scheduler +
                                     asked[i + 2].scheduler);
        if (i % 12 == 0) openers.insert(asked[i].size);
    }
    for (const auto &order : orders) EXPECT_EQ(order.second.size(), 6U);
    EXPECT_GT(openers.size(), 1U);
}

TEST_F(Rounds, TheSeedDecidesTheOrder) {
    auto order_with = [&](std::uint64_t seed) {
        for (Cell &cell : run.sweeps[0].cells) cell.samples.clear();
        run.seed = seed;
        start(steady).measure(stage());
        return std::exchange(asked, {});
    };
    EXPECT_EQ(order_with(1), order_with(1));
    EXPECT_NE(order_with(1), order_with(2));
}

TEST_F(Rounds, ABudgetDropsWholeRoundsButNotTheFirst) {
    EXPECT_EQ(start(steady).measure(stage(0.01)), 1);
    EXPECT_EQ(session->measure(stage(47 * sample_s)), 3);
    EXPECT_EQ(asked.size(), 36U);
}

TEST_F(Rounds, AFailedCellRunsOnceAndTheOthersGoOn) {
    start([](const CellKey &key) { return key == key_for(2, "b") ? 0 : 100; }).measure(stage());
    for (const Cell &cell : run.sweeps[0].cells)
        EXPECT_EQ(cell.samples.size(), cell.key == key_for(2, "b") ? 1U : 6U);
}

struct Retakes : Rounds {
    /// Of one cell; `disturbed` is asked about each take, from 1.
    std::vector<Sample> samples_when(const std::function<bool(int)> &disturbed,
                                     double deadline_s = HUGE_VAL) {
        run.sweeps[0].cells.resize(1);
        Session measuring(run, FolderLock(folder.path()), [&](const Request &) {
            Reply reply;
            reply.sample.disturbed = disturbed(++takes);
            reply.sample.wall_ns = reply.sample.disturbed ? 900 : 100;
            reply.sample.elapsed_s = sample_s;
            return reply;
        });
        measuring.measure(stage(deadline_s));
        EXPECT_DOUBLE_EQ(measuring.spent_s(), takes * sample_s);
        return run.sweeps[0].cells[0].samples;
    }

    int takes = 0;
};

TEST_F(Retakes, ReplaceASampleThatWasDisturbed) {
    const std::vector<Sample> samples =
        samples_when([](int take) { return take == 2 || take == 3; });
    for (const Sample &sample : samples) EXPECT_EQ(sample.wall_ns, 100);
    EXPECT_EQ(samples.at(1).retakes, 2);
    EXPECT_FALSE(run.sweeps[0].cells[0].disturbed());
}

TEST_F(Retakes, StopOnAMachineThatStaysBusy) {
    EXPECT_EQ(samples_when([](int) { return true; }).size(), 6U);
    EXPECT_EQ(takes, 8);
    EXPECT_TRUE(run.sweeps[0].cells[0].disturbed());
}

TEST_F(Retakes, KeepToTheBudget) {
    samples_when([](int take) { return take > 2; }, 3.5 * sample_s);
    EXPECT_EQ(takes, 3);
}

TEST_F(Rounds, ResumingFromTheFilesTakesEachSampleOnce) {
    auto interrupted = [&](const CellKey &) {
        return asked.size() == 30 ? throw std::exception() : 100;
    };
    EXPECT_THROW(start(interrupted).measure(stage()), std::exception);
    run = load_run(folder.path());
    asked.clear();
    start(steady).measure(stage());
    EXPECT_EQ(asked.size(), 72U - 29);
    const forkwise::Run saved = load_run(folder.path());
    for (const Cell &cell : saved.sweeps[0].cells) EXPECT_EQ(cell.samples.size(), 6U);
}

} // namespace
} // namespace forkwise

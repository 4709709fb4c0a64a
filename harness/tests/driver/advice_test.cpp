#include "advice/tune.hpp"
#include "procedures/compare.hpp"
#include "report/verdict.hpp"
#include "simulated_run.hpp"

#include <gmock/gmock.h>

#include <random>

namespace forkwise::advice {
namespace {

using Outcome = Comparison::Outcome;
using testing::HasSubstr;

/// A machine that jitters, slows down steadily, and steps between two speeds 1.8x apart.
class Drift {
public:
    explicit Drift(unsigned seed, double jitter = 0.04) : random_(seed), noise_(0, jitter) {}

    double next() {
        if (random_() % 40 == 0) slow_ = !slow_;
        trend_ *= 1.0003;
        return trend_ * (slow_ ? 1.8 : 1) * std::exp(noise_(random_));
    }

private:
    std::mt19937 random_;
    std::normal_distribution<double> noise_;
    bool slow_ = false;
    double trend_ = 1;
};

/// Six cells, in one of which the head takes `factor` times as long.
Comparison compared(double factor, Drift drift, double budget_s = 60) {
    SimulatedRun simulation;
    simulation.run.budget_s = budget_s;
    simulation.run.sweeps = {{"main", "", 16, 0, false, 20, {}}};
    for (int size = 1; size <= 6; ++size)
        simulation.run.sweeps[0].cells.push_back({key_for(size, "steal")});
    add_arms(simulation.run.sweeps);
    measure_arms(simulation.start([&](const CellKey &key) {
        return 1000 * drift.next() * (key.size == 3 && key.arm == Arm::head ? factor : 1);
    }));
    return judge_comparison(load_run(simulation.folder.path()));
}

TEST(Compare, DriftAndStepsRaiseNoAlarm) {
    for (unsigned seed = 0; seed < 40; ++seed)
        EXPECT_EQ(compared(1, Drift(seed)).outcome, Outcome::passed) << seed;
}

TEST(Compare, CatchesTwentyPercentInTheRightCellOnFreshRounds) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const Comparison comparison = compared(1.2, Drift(seed));
        EXPECT_EQ(comparison.outcome, Outcome::regression) << seed;
        for (const ComparedCell &cell : comparison.cells)
            EXPECT_EQ(cell.state == ComparedCell::State::slower && cell.phase == Phase::confirm,
                      cell.key.size == 3);
    }
}

TEST(Compare, AFasterHeadOrOneWithinTheMarginPasses) {
    const Comparison faster = compared(0.7, Drift(1));
    EXPECT_EQ(faster.outcome, Outcome::passed);
    EXPECT_EQ(faster.cells[2].state, ComparedCell::State::faster);
    EXPECT_EQ(compared(1.04, Drift(1)).outcome, Outcome::passed);
}

TEST(Compare, NoiseOrTooFewRoundsNeverPass) {
    const Comparison noisy = compared(1, Drift(1, 1.0));
    EXPECT_EQ(noisy.outcome, Outcome::too_noisy);
    EXPECT_GT(noisy.sensitivity, blind_limit);
    EXPECT_EQ(compared(1, Drift(1), 1).outcome, Outcome::too_noisy);
    for (unsigned seed = 0; seed < 20; ++seed)
        EXPECT_NE(compared(1.25, Drift(seed, 0.25)).outcome, Outcome::passed) << seed;
}

TEST(Compare, ACrashNeverPasses) {
    const Comparison comparison = compared(0, Drift(1));
    EXPECT_EQ(comparison.outcome, Outcome::failed);
    EXPECT_THAT(report::verdict_text(comparison, "a`b", "new"),
                testing::AllOf(HasSubstr("head crashed"), HasSubstr("`` a`b ``")));
}

/// A job whose elements cost 1 ns each, and that gains from up to `useful_threads`.
struct Tune : testing::Test, SimulatedRun {
    double time_of(const CellKey &key) const {
        const auto size = double(key.size);
        if (key.scheduler == serial_scheduler) return size;
        const double leaf = std::min(size, double(key.threshold));
        const double forks_ns = size / leaf * (key.scheduler == "fifo" ? 20 : 400);
        return start_ns + leaf +
               (size + forks_ns) / std::min(key.threads, useful_threads) *
                   (key.threads == 8 ? 0.97 : 1);
    }

    Tuning tuned(double budget_s) {
        workload.name = "sum", workload.info.threshold_unit = "elements";
        const SearchSpace space = {key_for(65'536, serial_scheduler),
                                   {"central", "fifo", "steal"},
                                   {1, 2, 4, 8},
                                   {1, 4, 16, 64, 256, 1024, 4096, 16'384, 65'536},
                                   sizes_below(workload, 65'536)};
        run.budget_s = budget_s;
        run.sweeps.resize(1);
        prepare_tuning(run, space);
        return tune(start([this](const CellKey &key) {
                        return time_of(key) * drift.next() * host_delay(key);
                    }),
                    space);
    }

    /// Every other parallel sample of a smaller size runs as if it had one core.
    double host_delay(const CellKey &key) {
        if (!is_host_busy || key.size == 65'536 || key.threads == 1 || ++busy_samples % 2) return 1;
        return std::max(1.0, double(key.size) / time_of(key));
    }

    Workload workload;
    Drift drift = Drift(7, 0.01);
    bool is_host_busy = false;
    int busy_samples = 0;
    int useful_threads = 4;
    double start_ns = 3000;
};

TEST_F(Tune, FindsTheBestItsTiesAndWhereToStaySerial) {
    const Tuning tuning = tuned(60);
    const CellKey &best = tuning.finalists.at(0).key;
    EXPECT_EQ(best.scheduler, "fifo");
    EXPECT_THAT(best.threshold, testing::AnyOf(256, 1024));
    EXPECT_NEAR(tuning.finalists[0].speedup.value, 65'536 / time_of(best), 0.1);
    EXPECT_EQ(tuning.finalists.at(tuning.fewest_threads.value_or(0)).key.threads, 4);
    EXPECT_EQ(tuning.smallest_win.value().size, 8192);
    EXPECT_LE(tuning.smallest_win->threshold, 8192 / 16);
    EXPECT_THAT(describe(tuning, workload),
                testing::AllOf(HasSubstr("{.scheduler = FW_FIFO, .threads = 8}"),
                               HasSubstr("Stay serial below size 8,192")));
}

TEST_F(Tune, DoesNotTakeNoiseForTheSizeBelowWhichToStaySerial) {
    is_host_busy = true;
    start_ns = 1;
    const std::string advice = describe(tuned(60), workload);
    EXPECT_THAT(advice, HasSubstr("too noisy to tell"));
    EXPECT_THAT(advice, testing::Not(HasSubstr("Stay serial")));
}

TEST_F(Tune, SaysToStaySerial) {
    useful_threads = 1;
    EXPECT_THAT(describe(tuned(60), workload), testing::StartsWith("Stay serial for sum"));
}

TEST_F(Tune, KeepsASmallBudget) {
    const Tuning tuning = tuned(8);
    EXPECT_LT(session->spent_s(), 8.2);
    EXPECT_TRUE(tuning.confirmed);
    EXPECT_EQ(tuning.finalists.at(0).key.scheduler, "fifo");
}

TEST_F(Tune, CallsAnUnconfirmedPickAGuess) {
    EXPECT_THAT(describe(tuned(0.1), workload), HasSubstr("first guess"));
}

} // namespace
} // namespace forkwise::advice

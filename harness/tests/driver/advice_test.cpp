#include "plan/expand.hpp"
#include "procedures/compare.hpp"
#include "procedures/search.hpp"
#include "report/sections/sections.hpp"
#include "report/verdict.hpp"
#include "simulated_run.hpp"

#include <gmock/gmock.h>

#include <random>

namespace forkwise {
namespace {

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
Comparison compared(double factor, Drift drift, double budget_s = 60, std::string *text = nullptr) {
    SimulatedRun simulation;
    simulation.run.budget_s = budget_s;
    simulation.run.sweeps = {{"main", "", 16, 0, false, 20, {}}};
    for (int size = 1; size <= 6; ++size)
        simulation.run.sweeps[0].cells.push_back({key_for(size, "steal")});
    simulation.run.sides = {{"base", {"a`b"}}, {"head", {"new"}}};
    add_arms(simulation.run.sweeps);
    measure_arms(simulation.start([&](const CellKey &key) {
        return 1000 * drift.next() * (key.size == 3 && key.arm == Arm::head ? factor : 1);
    }));
    if (text) *text = report::verdict_text(simulation.run, judge_comparison(simulation.run));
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
    std::string text;
    EXPECT_EQ(compared(0, Drift(1), 60, &text).outcome, Outcome::failed);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("head crashed"), HasSubstr("`` a`b ``")));
}

/// A job whose elements cost 1 ns each, and that gains from up to `useful_threads`.
struct Tune : testing::Test, SimulatedRun {
    double time_of(const CellKey &key) const {
        const auto size = double(key.size);
        if (key.scheduler == serial_scheduler) return serial_ns * size;
        const double leaf = std::min(size, double(key.threshold));
        const double forks_ns = size / leaf * (key.scheduler == "fifo" ? 20 : others_fork_ns);
        return start_ns + leaf +
               (size + forks_ns) / std::min(key.threads, useful_threads) *
                   (key.threads == 8 ? 0.97 : 1);
    }

    /// Returns the advice.
    std::string tuned(double budget_s) {
        const SearchSpace space = {key_for(65'536, serial_scheduler),
                                   {"central", "fifo", "steal"},
                                   {1, 2, 4, 8},
                                   {1, 4, 16, 64, 256, 1024, 4096, 16'384, 65'536},
                                   sizes_below(Workload(), 65'536)};
        run.kind = "tune";
        run.machine.usable_cpus = 8;
        run.budget_s = budget_s;
        run.sweeps.resize(1);
        prepare_search(run, space);
        search(start([this](const CellKey &key) {
                   return time_of(key) * drift.next() * host_delay(key);
               }),
               space);
        return advice();
    }

    std::string advice() {
        analysis.emplace(run);
        tuning = judge_search(*analysis);
        report::Section finalists;
        std::string text;
        for (const auto &line :
             report::advice_on(*analysis, tuning, findings_of(*analysis), finalists).lines)
            text += line.text + "\n";
        return text;
    }

    /// Every other parallel sample of a smaller size runs as if it had one core.
    double host_delay(const CellKey &key) {
        if (!is_host_busy || key.size == 65'536 || key.threads == 1 || ++busy_samples % 2) return 1;
        return std::max(1.0, 1.1 * double(key.size) / time_of(key));
    }

    std::optional<Analysis> analysis;
    Tuning tuning;
    double others_fork_ns = 400, serial_ns = 1;
    Drift drift = Drift(7, 0.01);
    bool is_host_busy = false;
    int busy_samples = 0;
    int useful_threads = 4;
    double start_ns = 3000;
};

TEST_F(Tune, FindsTheBestWithTheFewestThreadsAndWhereToStaySerial) {
    EXPECT_THAT(tuned(60), testing::AllOf(HasSubstr("times faster than steal, the default"),
                                          HasSubstr("{.scheduler = FW_FIFO, .threads = 4}"),
                                          HasSubstr("Stay serial below size 8,192")));
    const CellKey &pick = tuning.pick().key();
    EXPECT_THAT(pick.threshold, testing::AnyOf(256, 1024));
    EXPECT_NEAR(analysis->speedup(tuning.pick()).value, 65'536 / time_of(pick), 0.1);
    EXPECT_LE(tuning.smallest_gain->key().threshold, 8192 / 8);
}

TEST_F(Tune, GivesARangeIfTheBudgetCutTheBisectionShort) {
    tuned(60);
    remove_cells(run.sweeps,
                 [](const Cell &cell) { return cell.key.size > 256 && cell.key.size < 65'536; });
    EXPECT_THAT(advice(), testing::AllOf(HasSubstr("breaks even between sizes 128 and 65,536"),
                                         testing::Not(HasSubstr("Stay serial"))));
}

TEST_F(Tune, AdvisesTheDefaultAmongTies) {
    others_fork_ns = 40; // Which costs 2% at the best threshold.
    EXPECT_THAT(tuned(60), testing::AllOf(HasSubstr("use steal, the default: it ties with"),
                                          HasSubstr("{.scheduler = FW_STEAL, .threads = 4}")));
}

TEST_F(Tune, WithholdsAdviceIfOnlyTheCellsWithManyThreadsWereDisturbed) {
    tuned(60);
    for (Cell &cell : run.sweeps[0].cells)
        for (Sample &sample : cell.samples) sample.disturbed = cell.key.threads == 8;
    EXPECT_THAT(advice(),
                testing::AllOf(HasSubstr("the machine was busy"), testing::Not(HasSubstr("FW_"))));
}

TEST_F(Tune, NeverAdvisesWhatIsUnverified) {
    tuned(60);
    for (Cell &cell : run.sweeps[0].cells) cell.samples[0].verified = false;
    EXPECT_THAT(advice(), testing::AllOf(HasSubstr("unverified"), testing::Not(HasSubstr("FW_"))));
}

TEST_F(Tune, DoesNotTakeNoiseForTheSizeBelowWhichToStaySerial) {
    is_host_busy = true;
    start_ns = 1;
    const std::string text = tuned(60);
    EXPECT_THAT(text, HasSubstr("too noisy to tell"));
    EXPECT_THAT(text, testing::Not(HasSubstr("Stay serial")));
}

TEST_F(Tune, ExplainsASpeedupAboveTheThreadCount) {
    serial_ns = 3;
    EXPECT_THAT(tuned(60), HasSubstr("serial is not the best plain code"));
}

TEST_F(Tune, SaysToStaySerial) {
    useful_threads = 1;
    EXPECT_THAT(tuned(60), testing::StartsWith("Stay serial for sum"));
}

TEST_F(Tune, KeepsASmallBudget) {
    tuned(8);
    EXPECT_LT(session->spent_s(), 8.2);
    EXPECT_EQ(tuning.choice.doubt, Doubt::none);
    EXPECT_EQ(tuning.pick().key().scheduler, "fifo");
}

TEST_F(Tune, CallsAnUnconfirmedPickAGuess) {
    EXPECT_THAT(tuned(0.1), HasSubstr("first guess"));
}

} // namespace
} // namespace forkwise

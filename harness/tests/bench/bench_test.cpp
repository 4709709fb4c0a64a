// The experiment `bench` from its file to its report, on simulated machines of 4 to 192 CPUs. The
// reports stay in tests/simulated/ under the build folder, to be looked at.
#include "analysis/findings.hpp"
#include "analysis/select.hpp"
#include "driver/runners.hpp"
#include "plan/expand.hpp"
#include "plan/experiment.hpp"
#include "procedures/measuring.hpp"
#include "report/document/text.hpp"
#include "support/text.hpp"

#include <gmock/gmock.h>

#include <random>

namespace forkwise {
namespace {

using testing::HasSubstr;

struct Topology {
    int sockets, cores, cpus;
};

void PrintTo(const Topology &topology, std::ostream *out) {
    *out << topology.cpus << "-cpus-" << topology.cores << "-cores";
}

/// A rough machine. Its costs are guesses, scaled up from those measured on two cores.
class Model {
public:
    explicit Model(Topology topology) : topology_(topology) {}

    static double work_ns(const CellKey &key) {
        const auto size = double(key.size);
        if (key.workload == "fib") return 390e3 * std::pow(1.618, size - 27);
        if (key.workload == "mergesort") return 60 * size;
        return sums(key) ? 0.11 * size : size * double(key.threshold);
    }

    static double tasks(const CellKey &key) {
        const auto size = double(key.size), threshold = double(key.threshold);
        if (key.workload == "fib") return std::pow(1.618, size - threshold);
        return sums(key) || key.workload == "mergesort" ? std::max(1.0, size / threshold) : size;
    }

    Reply operator()(const Request &request) {
        const CellKey &key = request.key;
        const double time = time_ns(key) * std::exp(noise_(random_));
        const double start_s = key.scheduler == "java-forkjoin" ? 0.7 : 0.006;
        const double set_up_s = sums(key) ? 2e-9 * double(key.size) : 0;
        Reply reply;
        reply.sample.wall_ns = time;
        reply.sample.elapsed_s = start_s + 0.1e-3 * topology_.cpus + set_up_s +
                                 std::max(1.5e-3 * request.sample_ms, 2e-9 * time);
        if (!is_serial(key.scheduler)) reply.counters["leaves"] = tasks(key);
        if (key.workload == "latency")
            reply.counters = {{"p50_ns", 2000 * std::exp(noise_(random_))},
                              {"p99_ns", 20'000 * std::exp(4 * noise_(random_))},
                              {"p999_ns", 90'000 * std::exp(50 * noise_(random_))}};
        return reply;
    }

private:
    static bool sums(const CellKey &key) { return key.workload.starts_with("sum"); }

    double time_ns(const CellKey &key) const {
        if (key.workload == "latency") return 50e3 * double(key.size);
        if (is_serial(key.scheduler)) return work_ns(key);
        const int threads = std::min(key.threads, topology_.cpus);
        const double width = std::min(tasks(key), double(std::min(threads, topology_.cores)));
        const bool is_own = key.scheduler != "tbb" && key.scheduler != "java-forkjoin";
        const double shared = (work_ns(key) + tasks(key) * (is_own ? 3 : 50)) / width;
        const double locked = key.scheduler == "central" ? tasks(key) * 26 * std::sqrt(threads) : 0;
        return std::hypot(shared, locked) + 1000 * std::log2(threads);
    }

    Topology topology_;
    std::mt19937 random_{1};
    std::normal_distribution<double> noise_{0, 0.02};
};

class Bench : public testing::TestWithParam<Topology> {
protected:
    Bench() {
        const Topology topology = GetParam();
        run.machine.cpu_model = "Simulated CPU";
        run.machine.usable_cpus = topology.cpus;
        run.machine.facts = {{"cores", std::to_string(topology.cores)},
                             {"packages", std::to_string(topology.sockets)}};
        Settings defaults;
        defaults.cpus = run.machine.cpus();
        const Settings settings = read_settings(defaults, "bench", {});
        const Catalog catalog = Runners(Installation::own()).catalog();
        for (const Workload &workload : catalog.workloads)
            run.workloads[workload.name] = workload.info;
        run.title = "Simulated: " + settings.title;
        run.started = "2000-01-01T00:00:00Z";
        run.budget_s = settings.budget_s.value_or(0);
        run.sweeps = expand(settings, catalog);
    }

    double measure() {
        Session session(run, FolderLock(scratch.path()), Model(GetParam()));
        measure_experiment(session);
        return session.spent_s();
    }

    ScratchFolder scratch;
    forkwise::Run run;
};

TEST_P(Bench, GivesEveryThreadWorkFromOneThreadToAll) {
    const auto [sockets, cores, cpus] = GetParam();
    std::set<int> grid;
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells) {
            const CellKey &key = cell.key;
            if (sweep.name == "thresholds") grid.insert(key.threads);
            if (sweep.finding.empty() || sweep.finding == "executor") {
                EXPECT_GE(Model::work_ns(key) / cores, 25e3) << to_string(key);
            }
            if (sweep.name.starts_with("scaling") && !is_serial(key.scheduler)) {
                EXPECT_GE(Model::tasks(key), 2 * cores) << to_string(key);
            }
            if (key.workload == "latency") {
                EXPECT_EQ(key.threads, cores - 1);
            }
            if (key.workload == "events") {
                EXPECT_GE(std::stoi(key.params.at("chains")), 4 * cores);
            }
            if (key.workload == "flat") {
                EXPECT_GE(std::stoi(key.params.at("producers")), cores / 8);
            }
        }
    EXPECT_THAT(grid, testing::IsSupersetOf(std::set{1, cores / sockets, cores, cpus}));
}

TEST_P(Bench, AnswersOnOneScreenWithinFiveMinutes) {
    const auto [sockets, cores, cpus] = GetParam();
    EXPECT_LT(measure(), 305);
    const Analysis analysis(run);
    for (const Result &result : analysis.results()) {
        const bool feeds_the_answer =
            result.sweep->name == "thresholds" || result.sweep->finding == "executor";
        if (feeds_the_answer || cpus <= 64) {
            ASSERT_TRUE(result.time.bounded()) << result.sweep->name << ": " << result.time.count;
        }
    }

    const fs::path folder =
        Installation::own().prefix / "tests/simulated" / testing::PrintToString(GetParam());
    const std::string screen = report::write_report({run}, folder).answer;
    write_file(folder / "screen.txt", screen);
    EXPECT_LE(split(screen, '\n').size(), 22U) << screen;
    for (const std::string &line : split(screen, '\n'))
        EXPECT_LE(report::width_of(line), 80U) << line;
    for (const char *part :
         {"use steal, the default", "the fewest that tie", "Use a threshold of", "an executor"})
        EXPECT_THAT(screen, HasSubstr(part));

    const std::string page = read_file(folder / "report.md");
    const std::size_t start = page.find("## Answer"), table = page.find("\n|", start);
    EXPECT_LE(std::count(page.begin() + long(start), page.begin() + long(table), ' '), 80);
    EXPECT_EQ(page.find("(with SMT)") != std::string::npos, cpus > cores);
    EXPECT_EQ(page.find("(with 2nd socket)") != std::string::npos, sockets > 1);
    EXPECT_EQ(read_file(folder / "charts/heatmap-sum.svg").find("2nd socket") != std::string::npos,
              sockets > 1);
    EXPECT_THAT(page, HasSubstr("p99.9 (mostly noise)"));
}

INSTANTIATE_TEST_SUITE_P(Simulated, Bench,
                         testing::Values(Topology{1, 4, 4}, Topology{1, 8, 16}, Topology{2, 32, 64},
                                         Topology{2, 96, 192}, Topology{1, 192, 192}));

} // namespace
} // namespace forkwise

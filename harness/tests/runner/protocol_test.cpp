// The runners, driven as the command drives them.
#include "runner/topology.hpp"
#include "support/process.hpp"

#include <forkwise.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace forkwise {
namespace {

using nlohmann::json;
using testing::HasSubstr;

json ask_through(Strings command, json request) {
    if (!request.contains("min_time_ms")) request["min_time_ms"] = 1;
    command.push_back(request.dump());
    Completion cell = run_process({command, {}, 120});
    if (cell.succeeded()) return json::parse(cell.reply);
    return {{"status", "crashed"}, {"message", cell.ending() + cell.output}};
}

json ask(const json &request) {
    return ask_through({RUNNER}, request);
}

std::string outcome(const json &reply) {
    return reply.value("status", "") + ": " + reply.value("message", "");
}

json with_module(json request, const std::string &stem) {
    std::string prefix = MODULE_FOLDER "/libtest_" + stem;
    request["module"] = prefix + "_parallel.so";
    request["calls_module"] = prefix + "_calls.so";
    request["traced_module"] = prefix + "_traced.so";
    return request;
}

/// Small and uneven inputs. A workload that is missing here fails the tests below.
const json small = json::parse(R"({
    "sum": {"size": 10007, "threshold": 3}, "reduce": {"size": 100003}, "fib": {"size": 15},
    "tree": {"size": 77}, "quicksort": {"size": 3001, "threshold": 1},
    "mergesort": {"size": 3001, "threshold": 5}, "nqueens": {"size": 7}, "skynet": {"size": 3},
    "matmul": {"size": 37, "threshold": 6}, "uts": {"size": 1, "min_time_ms": 0},
    "stencil": {"size": 10007}, "matvec": {"size": 67, "params": {"columns": "37"}},
    "skewed": {"size": 201}, "nested": {"size": 33, "threshold": 2},
    "tak": {"size": 4}, "integrate": {"size": 2},
    "late-wide": {"size": 9, "threshold": 1000}, "comb": {"size": 9, "threshold": 1000},
    "sleepers": {"size": 5, "threshold": 1000}, "flat": {"size": 501}, "events": {"size": 501},
    "latency": {"size": 20}, "round-trip": {"size": 20}, "sum-futures": {"size": 900},
    "timers": {"size": 201}, "handoff": {"size": 100}, "continuations": {"size": 100}})");

json small_run(const std::string &workload, const std::string &scheduler) {
    json request = small.at(workload);
    request.update({{"workload", workload}, {"scheduler", scheduler}, {"threads", 3}});
    return request;
}

class EveryRunner : public testing::TestWithParam<const char *> {};

// uts takes seconds on the slower runtimes, so it has a test of its own.
TEST_P(EveryRunner, GetsEveryWorkloadRightOnEverySchedulerThatHasIt) {
    Strings cell = {RUNNER + std::string(GetParam())};
    json description = ask_through(cell, {{"op", "describe"}});
    ASSERT_FALSE(description["workloads"].empty());
    for (const json &workload : description["workloads"]) {
        if (workload["name"] == "uts") continue;
        int ran = 0;
        for (const json &scheduler : description["schedulers"]) {
            if (scheduler == "java-async" && workload["style"] == "fork-join") continue;
            json request = small_run(workload["name"], scheduler);
            if (GetParam() == std::string("-java")) request["min_time_ms"] = 0; // no warm-up
            json reply = ask_through(cell, request);
            if (testing::Value(outcome(reply),
                               testing::ContainsRegex("^unsupported.* has (no|only) ")))
                continue;
            ran++;
            EXPECT_EQ(outcome(reply), "ok: ") << request;
            EXPECT_GT(reply.value("wall_ns", 0.0), 0) << request;
        }
        EXPECT_GT(ran, 0) << workload["name"];
    }
}

TEST_P(EveryRunner, PinsEachWorkerToACpuOfItsOwn) {
    std::vector<unsigned> cpus = runner::Topology::of_this_process().cpus(runner::Pinning::compact);
    if (ask({{"op", "machine"}})["usable_cpus"] < 2) GTEST_SKIP() << "needs two CPUs";
    Strings cell = {RUNNER + std::string(GetParam())};
    json description = ask_through(cell, {{"op", "describe"}});
    json request = small_run(description["workloads"][0]["name"], description["schedulers"][0]);
    request.update({{"threads", 2}, {"min_time_ms", 0}});
    EXPECT_EQ(ask_through(cell, request)["placement"],
              std::to_string(cpus[0]) + ";" + std::to_string(cpus[1]));
}

TEST_P(EveryRunner, HeedsAPolicyOrSaysThatItHasNone) {
    Strings cell = {RUNNER + std::string(GetParam())};
    json description = ask_through(cell, {{"op", "describe"}});
    json request = small_run(description["workloads"][0]["name"], description["schedulers"][0]);
    request["params"]["spin_us"] = "0";
    EXPECT_THAT(outcome(ask_through(cell, request)),
                HasSubstr(cell[0] == RUNNER ? "ok: " : "has nothing like spin_us=0"));
}

INSTANTIATE_TEST_SUITE_P(Executables, EveryRunner, testing::Values(RUNNER_SUFFIXES));

TEST(Workloads, AreRightWithEachChoiceOfEachParameter) {
    json description = ask({{"op", "describe"}});
    for (const json &workload : description["workloads"])
        for (const json &parameter : workload["parameters"])
            for (size_t i = 1; i < parameter["choices"].size(); i++) {
                json request = small_run(workload["name"], "adaptive");
                request["params"][parameter["name"].get<std::string>()] = parameter["choices"][i];
                EXPECT_EQ(outcome(ask(request)), "ok: ") << request;
            }
}

TEST(Runner, OffersEverySchedulerOfTheLibrary) {
    const json offered = ask({{"op", "describe"}})["schedulers"];
    size_t count = 0;
    while (const char *name = fw_scheduler_name(static_cast<fw_scheduler>(++count)))
        EXPECT_THAT(offered, testing::Contains(name));
    EXPECT_EQ(offered.size(), count - 1 + 2);
}

TEST(Runner, ThePoolTakesEachEndOfEachPolicysRange) {
    const json description = ask({{"op", "describe"}});
    const auto is_policy = [](const json &one) { return one["default"] == "the pool's"; };
    ASSERT_EQ(ranges::count_if(description["parameters"], is_policy), 5);
    for (const json &parameter : description["parameters"] | views::filter(is_policy)) {
        const std::string name = parameter["name"];
        const json ends = {parameter["min"].dump(), parameter["max"].dump()};
        for (const json &value : parameter["choices"].empty() ? ends : parameter["choices"]) {
            json request = small_run("fib", "steal");
            request.update({{"threads", 2}, {"params", {{name, value}}}});
            EXPECT_EQ(outcome(ask(request)), "ok: ") << request;
        }
    }
}

TEST(Runner, AWorkloadsOwnParameterHidesACommonOne) {
    EXPECT_EQ(outcome(ask(with_module({{"params", {{"steal_batch", "0"}}}}, "habits"))), "ok: ");
}

TEST(Workloads, AreRightAtTheirSmallestSize) {
    json description = ask({{"op", "describe"}});
    for (const json &workload : description["workloads"]) {
        if (workload["name"] == "uts") continue;
        json request = {{"workload", workload["name"]},
                        {"size", workload["min_size"]},
                        {"threshold", workload["min_threshold"]},
                        {"threads", 2}};
        EXPECT_EQ(outcome(ask(request)), "ok: ") << request;
    }
}

TEST(Workloads, UtsCountsTheBinomialTreeToo) {
    EXPECT_EQ(outcome(ask({{"workload", "uts"}, {"size", 3}, {"threads", 2}, {"min_time_ms", 0}})),
              "ok: ");
}

TEST(Workloads, FlatSurvivesAFullQueueUnderEachPolicy) {
    for (const char *policy : {"abort", "caller-runs", "block"}) {
        json request = small_run("flat", "central");
        request["params"] = {{"queue", "array"},
                             {"capacity", "4"},
                             {"policy", policy},
                             {"producers", "3"},
                             {"batch", "7"}};
        EXPECT_EQ(outcome(ask(request)), "ok: ") << policy;
    }
}

TEST(Workloads, ABlockingExecutorStarvesBelowTheThreadsItNeeds) {
    json request = {{"workload", "sum-futures"},
                    {"scheduler", "central"},
                    {"size", 8000},
                    {"params", {{"waiting", "block"}}}};
    json starved = ask(request);
    EXPECT_EQ(starved["status"], "starved");
    EXPECT_EQ(starved["counters"]["threads_needed"], 8);
    request["threads"] = 8;
    EXPECT_EQ(outcome(ask(request)), "ok: ");
}

TEST(Runner, NamesTheCauseOfABadRequest) {
    const std::pair<const char *, const char *> cases[] = {
        {R"({"workload":"some"})", "no workload 'some' here; there are: comb,"},
        {R"({"workload":"sum","scheduler":"x"})", "there are: steal, central"},
        {R"({"workload":"sum","threshold":0})", "the threshold must be at least 1"},
        {R"({"workload":"fib","size":99})", "the size must be at most 60"},
        {R"({"workload":"uts","size":2})", "1 for T1, 3 for T3"},
        {R"({"workload":"sum","threads":0})", "threads must be at least 1"},
        {R"({"workload":"sum","pin":"near"})", "compact, spread, none"},
        {R"({"workload":"sum","size":"big"})", "bad request"},
        {R"({"workload":"sum","params":{"colour":"red"}})", "sum has no parameter 'colour'"},
        {R"({"workload":"skynet","params":{"join":"any"}})", "choose from: newest, oldest"},
        {R"({"workload":"flat","params":{"batch":"2x"}})", "batch must be an integer"},
        {R"({"workload":"flat","params":{"queue":"priority"}})", "cannot create the pool"},
        {R"({"module":"absent.so"})", "cannot load the workload"}};
    for (const auto &[request, cause] : cases)
        EXPECT_THAT(outcome(ask(json::parse(request))),
                    testing::AllOf(testing::StartsWith("unsupported"), HasSubstr(cause)));
}

TEST(Runner, VerifiesEveryRun) {
    auto with_fault = [](const char *fault) {
        return outcome(
            ask(with_module({{"params", {{"fault", fault}}}, {"min_time_ms", 200}}, "faulty")));
    };
    EXPECT_EQ(with_fault("none"), "ok: ");
    EXPECT_EQ(with_fault("answer"), "wrong: the answer is 8, but should be 7");
    EXPECT_EQ(with_fault("silence"), "wrong: the answer is 0, but should be 7");
    EXPECT_EQ(with_fault("check"), "wrong: bent");
    EXPECT_EQ(with_fault("setup"), "unsupported: no input today");
    EXPECT_THAT(with_fault("memory"), HasSubstr("unsupported: not enough memory"));
}

json with_habit(const std::string &habit, json request = json::object()) {
    request["params"]["habit"] = habit;
    return ask(with_module(request, "habits"));
}

TEST(Runner, SaysWhenNothingVerifiedTheRuns) {
    EXPECT_EQ(with_habit("none")["verified"], true);
    EXPECT_EQ(with_habit("expect-zero")["verified"], false);
    EXPECT_EQ(ask(small_run("quicksort", "steal"))["verified"], true);
}

TEST(Runner, NeverTakesASlowFirstRunForTheSample) {
    const json reply = with_habit("slow-start", {{"min_time_ms", 2}});
    EXPECT_GE(reply["counters"]["runs"], reply["iterations"].get<int>() + 2);
}

TEST(Runner, TimesAtLeastTheLengthAskedFor) {
    for (const char *workload : {"fib", "sum", "tree", "round-trip"}) {
        json request = small_run(workload, "steal");
        request["min_time_ms"] = 5;
        const json reply = ask(request);
        EXPECT_GE(reply["wall_ns"].get<double>() * reply["iterations"].get<double>(), 4.999e6);
    }
}

TEST(Runner, TimesTheLengthAskedForBetweenLongResetsOrSaysThatItCouldNot) {
    const auto with_reset = [](const char *habit, double min_time_ms) {
        return with_habit(habit, {{"min_time_ms", min_time_ms}, {"params", {{"reset_ms", "20"}}}});
    };
    const json enough = with_reset("threads", 4); // Each run takes 1 ms or more.
    EXPECT_GE(enough["wall_ns"].get<double>() * enough["iterations"].get<double>(), 3.999e6);
    EXPECT_FALSE(enough["counters"].contains("cut_short"));
    EXPECT_EQ(with_reset("none", 200)["counters"]["cut_short"], 1);
}

TEST(Runner, ChargesOneThreadNoMoreCpuThanTimeWhenItPausesBetweenRuns) {
    const json reply = ask({{"workload", "quicksort"}, {"size", 2}, {"scheduler", "serial"}});
    EXPECT_LE(reply["cpu_ns"], reply["wall_ns"]);
}

class OnTwoCpus : public testing::Test {
    void SetUp() override {
        if (ask({{"op", "machine"}})["usable_cpus"] < 2) GTEST_SKIP() << "needs two CPUs";
    }
};

TEST_F(OnTwoCpus, AWorkloadsOwnThreadsGetAllTheRunnersCpusAndNoMore) {
    for (const char *habit : {"threads", "late-threads"})
        for (int threads : {1, 2}) {
            const json counters =
                with_habit(habit, {{"threads", threads}, {"min_time_ms", 50}})["counters"];
            EXPECT_EQ(counters["cpus_of_thread"], threads) << habit;
            EXPECT_EQ(counters["cpus_at_setup"], threads) << habit;
        }
}

TEST_F(OnTwoCpus, AWorkloadWithoutThreadsIsPinned) {
    EXPECT_THAT(with_habit("none", {{"threads", 2}})["placement"].get<std::string>(),
                testing::MatchesRegex("[0-9]+;[0-9]+"));
}

TEST_F(OnTwoCpus, AWorkloadThatMovesItsThreadFailsUnlessNothingIsPinned) {
    EXPECT_THAT(outcome(with_habit("move")), testing::StartsWith("misplaced: worker 0 was put"));
    EXPECT_EQ(outcome(with_habit("move", {{"pin", "none"}})), "ok: ");
}

TEST(Runner, StaysWithinTheCpusItWasGiven) {
    std::string last =
        std::to_string(runner::Topology::of_this_process().cpus(runner::Pinning::compact).back());
    json reply = ask_through({"taskset", "-c", last, RUNNER},
                             {{"workload", "fib"}, {"size", 5}, {"threads", 2}});
    EXPECT_EQ(reply["placement"], last + ";" + last);
}

TEST(Runner, IgnoresGoogleBenchmarksVariables) {
    json reply = ask_through(
        {"env", "BENCHMARK_FILTER=none", "BENCHMARK_LIST_TESTS=true", "BENCHMARK_OUT=/", RUNNER},
        small_run("fib", "steal"));
    EXPECT_EQ(outcome(reply), "ok: ");
}

TEST(Runner, CountsForksWrittenAndRecorded) {
    json counters =
        ask({{"op", "count"}, {"workload", "skynet"}, {"size", 3}, {"threads", 2}})["counters"];
    EXPECT_EQ(counters, (json{{"forks_written", 1110}, {"tasks_recorded", 1110}}));
}

TEST(Module, TheTemplateRunsOnEverySchedulerWithItsParameterAndCounter) {
    json description = ask(with_module({{"op", "describe"}}, "workload"));
    ASSERT_EQ(description["workloads"].size(), 1U);
    for (const json &scheduler : description["schedulers"]) {
        json reply = ask(with_module({{"scheduler", scheduler},
                                      {"threads", 2},
                                      {"size", 9999},
                                      {"params", {{"divisor", "1"}}}},
                                     "workload"));
        EXPECT_EQ(reply["counters"]["multiples"], 9999) << reply;
    }
}

TEST(Module, IsToldWhenItUsesAPoolThatASerialRunLacks) {
    json request = {{"scheduler", "serial"}, {"params", {{"fault", "style"}}}};
    EXPECT_THAT(outcome(ask(with_module(request, "faulty"))), HasSubstr(".style = FW_SUBMITTING"));
}

TEST(Module, HasAProfileWhoseTimelineAddsUp) {
    std::string path = MODULE_FOLDER "/timeline.json";
    json reply = ask(with_module(
        {{"op", "profile"}, {"threads", 2}, {"size", 65536}, {"trace", path}}, "workload"));
    ASSERT_EQ(outcome(reply), "ok: ");
    EXPECT_EQ(reply["counters"]["forks_written"], 15);
    EXPECT_LE(reply["span_ns"], reply["work_ns"]);
    json trace = json::parse(std::ifstream(path));
    double traced_us = 0;
    for (const json &event : trace["traceEvents"]) traced_us += event.value("dur", 0.0);
    EXPECT_NEAR(traced_us * 1000, 2 * reply["wall_ns"].get<double>(), 1);
}

} // namespace
} // namespace forkwise

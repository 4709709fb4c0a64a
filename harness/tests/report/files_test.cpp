// The files of a report: their content, and what they do with awkward text.

#include "synthetic_run.hpp"

#include "report/document/text.hpp"
#include "report/report.hpp"
#include "results/csv.hpp"
#include "support/error.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace forkwise::synthetic {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Record = std::map<std::string, std::string>;

double ideal(const CellKey &key) {
    return 8000.0 / key.threads;
}

Run small_run(const std::string &workload = "sum", const std::string &rival = "central") {
    auto run = empty_run(2);
    screen(add_sweep(run, "", {workload, {1000}, {2, 64}, {"serial", rival, "steal"}, {1, 2, 4}}),
           ideal, 0);
    return run;
}

Cell &break_last_cell(Run &run) {
    Cell &cell = run.sweeps[0].cells.back();
    cell.samples.back().status = Status::wrong;
    cell.samples.back().message = "expected 3, got 4";
    return cell;
}

std::vector<Record> records(const std::string &csv) {
    Strings header;
    std::vector<Record> all;
    read_csv(csv, ',', [&](const Strings &fields, std::size_t) {
        if (header.empty()) {
            header = fields;
            return;
        }
        Record &record = all.emplace_back();
        for (std::size_t i = 0; i < header.size(); ++i) record[header[i]] = fields.at(i);
    });
    return all;
}

std::size_t occurrences(const std::string &text, const std::string &part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
    return count;
}

nlohmann::json exported(const std::string &format, const Run &run) {
    const ScratchFolder scratch;
    return nlohmann::json::parse(read_file(report::write_export(format, {run}, scratch.path())));
}

TEST(SummaryCsv, HasMediansIntervalsAndSpeedupsAndLeavesFailuresEmpty) {
    auto run = small_run();
    break_last_cell(run);
    const std::vector<Record> rows = records(Written({run}).file("summary.csv"));
    ASSERT_EQ(rows.size(), 13U);

    const Record &two_threads = rows[rows.size() - 2];
    EXPECT_EQ(two_threads.at("threads"), "2");
    EXPECT_EQ(two_threads.at("median_ns"), "4000");
    EXPECT_EQ(two_threads.at("low_ns"), "4000");
    EXPECT_EQ(two_threads.at("high_ns"), "7200");
    EXPECT_EQ(two_threads.at("speedup"), "2");
    EXPECT_EQ(rows.back().at("status"), "wrong");
    EXPECT_EQ(rows.back().at("median_ns"), "");
    EXPECT_EQ(rows.back().at("speedup"), "");
}

TEST(Report, OpensWithTheAnswerAndDrawsAGrid) {
    const Written written({small_run()});
    EXPECT_THAT(written.file("report.md"), ::testing::StartsWith("# Synthetic\n\n## Answer\n\n- "));
    EXPECT_THAT(written.terminal(), Not(HasSubstr("Charts are missing")));
    for (const std::string name : {"threshold-sum", "speedup-sum", "heatmap-sum"}) {
        EXPECT_THAT(written.file("report.md"), HasSubstr("(charts/" + name + ".svg)"));
        EXPECT_THAT(written.file("charts/" + name + ".svg"), HasSubstr("fill=\"#ffffff\""));
    }
    EXPECT_THAT(written.file("charts/speedup-sum.svg"), HasSubstr("ideal"));
    EXPECT_THAT(written.file("charts/speedup-sum.svg"), HasSubstr("oversubscribed"));
    EXPECT_THAT(written.file("report.html"),
                HasSubstr("forkwise run --workload sum --sizes 1000 --thresholds 64 "
                          "--schedulers steal --threads 2 --pin compact"));
}

TEST(Report, ChartsShowEveryCell) {
    const Written written({small_run()});
    EXPECT_EQ(occurrences(written.file("charts/heatmap-sum.svg"), ">1.00<"), 4U);
    EXPECT_EQ(occurrences(written.file("charts/heatmap-sum.svg"), ">4.00*<"), 4U);
    // Steal's filled circle: at two thresholds, and in the key.
    EXPECT_EQ(occurrences(written.file("charts/threshold-sum.svg"), "#gpPt6' transform"), 3U);
}

TEST(Report, ShowsAFailedCellAsAGap) {
    auto run = small_run();
    run.machine.usable_cpus = 4;
    break_last_cell(run);
    const Written written({run});
    EXPECT_THAT(written.terminal(), HasSubstr("expected 3, got 4"));
    EXPECT_THAT(written.file("charts/threshold-sum.csv"), HasSubstr("2,64,NaN,NaN,NaN,0"));
}

TEST(Report, UsersTextStaysText) {
    const ScratchFolder witness;
    const std::string touch = "`touch " + (witness.path() / "ran").string() + "`";
    const std::string name = "=a|<b>&\"q\"'\\n%s_";
    auto run = small_run(name + touch, name);
    run.title = "<script>\n" + touch;
    const Written written({run});

    EXPECT_THAT(written.terminal(), Not(HasSubstr("Charts are missing")));
    EXPECT_TRUE(fs::is_empty(witness.path()));
    const std::string chart =
        written.file("charts/" + report::slug("threshold " + name + touch) + ".svg");
    EXPECT_THAT(chart, HasSubstr("=a|&lt;b>&amp;\"q\"'\\n%s_"));
    EXPECT_THAT(chart, Not(HasSubstr("<b>")));
    EXPECT_THAT(written.file("report.html"), HasSubstr("<h1>&lt;script&gt; `touch"));
    EXPECT_THAT(written.file("report.html"), Not(HasSubstr("<b>")));
    EXPECT_THAT(written.file("report.md"), HasSubstr(R"(=a\|\<b\>\&"q"'\\n%s\_)"));
    EXPECT_THAT(written.file("summary.csv"), Not(HasSubstr(",\"=")));
    EXPECT_EQ(records(written.file("summary.csv"))[0].at("workload"), name + touch);
}

TEST(Report, WithoutGnuplotSaysSoAndWritesTheRest) {
    const char *set = std::getenv("PATH");
    const std::string path = set != nullptr ? set : "";
    setenv("PATH", "/nonexistent", 1);
    const Written written({small_run()});
    setenv("PATH", path.c_str(), 1);

    EXPECT_THAT(written.terminal(), HasSubstr("Charts are missing: gnuplot could not be started"));
    EXPECT_THAT(written.file("report.md"), Not(HasSubstr(".svg")));
    EXPECT_EQ(records(written.file("summary.csv")).size(), 13U);
}

TEST(Report, KeepsDifferentMachinesApart) {
    auto slow = empty_run(2);
    slow.machine.cpu_model = "Slow CPU";
    auto fast = empty_run(2);
    const Grid grid = {"sum", {1000}, {64}, {"serial", "steal"}, {2}};
    screen(add_sweep(slow, "", grid), [](const CellKey &key) { return 10 * ideal(key); }, 0);
    screen(add_sweep(fast, "", grid), ideal, 0);

    const Written written({slow, fast});
    EXPECT_THAT(written.file("report.md"), HasSubstr("Run 1: Slow CPU"));
    EXPECT_THAT(written.file("report.md"),
                HasSubstr("| 40.0 µs | 2.00x (2.00 to 2.00) | 4.00 µs | 2.00x (2.00 to 2.00) |"));
    EXPECT_EQ(records(written.file("summary.csv")).back().at("run"), "2");
    EXPECT_THROW(report::write_export("google-benchmark", {slow, fast}, written.folder()),
                 InputError);
}

TEST(Export, GoogleBenchmarkHasARepetitionForEachRoundAndMarksFailures) {
    auto run = small_run();
    break_last_cell(run);
    const nlohmann::json benchmarks = exported("google-benchmark", run).at("benchmarks");
    ASSERT_EQ(benchmarks.size(), 12U * 11 + 1);
    EXPECT_EQ(benchmarks[2].at("name"),
              "sweep-1/sum/serial/size:1000/threshold:0/threads:1/pin:compact");
    EXPECT_EQ(benchmarks[2].at("real_time"), 1.8 * 8000);
    EXPECT_EQ(benchmarks[10].at("aggregate_name"), "median");
    EXPECT_EQ(benchmarks[10].at("real_time"), 8000);
    EXPECT_EQ(benchmarks.back().at("error_message"), "wrong");
    EXPECT_FALSE(benchmarks.back().contains("real_time") || benchmarks.back().contains("cpu_time"));
}

TEST(Report, LabelsUnverifiedCellsEverywhereAndAdvisesNothing) {
    auto run = small_run();
    for (Cell &cell : run.sweeps[0].cells) cell.samples[0].verified = false;
    const Written written({run});
    EXPECT_THAT(written.terminal(), testing::AllOf(HasSubstr("No advice"), Not(HasSubstr("Use "))));
    const std::string text = written.file("report.md");
    EXPECT_EQ(occurrences(text, "(sum, "), 0U);
    EXPECT_GE(occurrences(text, "(sum (unverified), "), 3U);
    for (const std::string name : {"threshold", "speedup", "heatmap"})
        EXPECT_THAT(written.file("charts/" + name + "-sum.svg"), HasSubstr("unverified"));
    EXPECT_EQ(records(written.file("summary.csv")).back().at("unverified"), "1");
    EXPECT_EQ(exported("google-benchmark", run)["benchmarks"][0]["label"], "unverified");
    EXPECT_THAT(exported("github-action-benchmark", run)[0]["extra"].get<std::string>(),
                HasSubstr("unverified"));
}

TEST(Report, GivesAUsersFlagsAsTheirs) {
    auto run = small_run();
    WorkloadInfo &info = run.workloads["sum"];
    info.digest = "abc", info.compiler = "tcc", info.flags = "-O0";
    EXPECT_THAT(Written({run}).file("report.md"), HasSubstr("| workload sum | abc | tcc | -O0 |"));
}

TEST(Report, SurvivesAHugeCounter) {
    auto run = empty_run(2);
    Sweep &sweep = add_sweep(run, "latency", {"latency", {1}, {1}, {"central", "steal"}, {1}});
    screen(sweep, ideal);
    sweep.cells[0].counters["p50_ns"].assign(10, 1.7e308);
    sweep.cells[1].counters["p50_ns"].assign(10, 1000);
    EXPECT_THAT(Written({run}).file("report.md"), HasSubstr("charts/latency"));
}

TEST(Export, ActionBenchmarkHasAMedianForEachGoodCell) {
    auto run = small_run();
    break_last_cell(run);
    const nlohmann::json entries = exported("github-action-benchmark", run);
    ASSERT_EQ(entries.size(), 12U);
    EXPECT_EQ(entries.back().at("value"), 4000);
    EXPECT_EQ(entries.back().at("unit"), "ns");
    EXPECT_EQ(entries.back().at("range"), "4000 to 7200");
}

} // namespace
} // namespace forkwise::synthetic

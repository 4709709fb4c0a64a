// `forkwise report` and `forkwise profile`, on the real runner.

#include "command_fixture.hpp"

namespace forkwise {
namespace {

using testing::HasSubstr;
using testing::Not;

using ReportCommand = CommandTest;
using ProfileCommand = CommandTest;

const std::string quick_run = "forkwise run --workload sum --sizes 1000,2000 --thresholds 100 "
                              "--schedulers serial,steal --threads 1 --rounds 1 --sample-ms 1 ";

TEST_F(ReportCommand, RebuildsExactlyTheLiveReport) {
    output_of(quick_run +
              "--out \"a \\`b\\` 'c'\" && cp -r a* live && rm -r a*/report.* a*/summary.csv");
    output_of("forkwise report a* && diff -r a* live");
}

TEST_F(ReportCommand, MergesShardsAndNoticesAMissingOne) {
    output_of(quick_run + "--shard 1/2 --out one && " + quick_run + "--shard 2/2 --out two");
    EXPECT_THAT(output_of("forkwise report one"), HasSubstr("1 of 2 shards; missing: 2."));
    EXPECT_THAT(output_of("forkwise report one two --out both"), Not(HasSubstr("shards")));
    EXPECT_EQ(output_of("grep -c ,ok, both/summary.csv"), "4\n");
    EXPECT_THAT(output_of("forkwise report one two --out one", 2), HasSubstr("holds a run"));
}

TEST_F(ReportCommand, RemakesTheVerdictAndTheAdviceOfTheFirstRelease) {
    output_of("cp -r " + shell_command({STORED}) + " old && chmod -R u+w old");
    output_of("forkwise report old/compare --out new && cmp old/compare/verdict.md new/verdict.md");
    output_of("rm old/compare/verdict.md old/tune/advice.txt");
    EXPECT_THAT(output_of("forkwise report old/compare >/dev/null && cat old/compare/verdict.md"),
                HasSubstr("**Regression:**"));
    EXPECT_THAT(output_of("forkwise report old/tune >/dev/null && cat old/tune/advice.txt"),
                testing::AllOf(HasSubstr("{.scheduler = FW_STEAL, .threads = 2}"),
                               HasSubstr("threshold of 4,096"), HasSubstr("1.80x (1.77 to 1.85)"),
                               HasSubstr("below size 62,500")));
    for (const std::string folder : {"old/run", "old/profile", "old/shard-1 old/shard-2"})
        EXPECT_THAT(output_of("forkwise report " + folder), Not(HasSubstr("Charts are missing")));
}

TEST_F(ReportCommand, TheRerunCommandWorksWithoutThePath) {
    output_of("PATH=${PATH#*:}; " + shell_command({prefix / "bin"}) + "/" + quick_run +
              "--out run\n"
              "eval \"$(grep -o '[^>]*forkwise run[^<]*--schedulers steal [^<]*' run/report.html | "
              "head -n 1) --rounds 1\"");
}

TEST_F(ReportCommand, ExportsWhatItIsAskedFor) {
    output_of(quick_run + "--out run");
    output_of("forkwise report run --export 'Google-Benchmark, job-summary' && "
              "test -s run/google-benchmark.json && test -s run/job-summary.md");
    EXPECT_THAT(output_of("forkwise report run --export xml", 2), HasSubstr("google-benchmark"));
}

TEST_F(ReportCommand, ThePagesCommandRerunsItsCell) {
    output_of(quick_run + "--param idle_us=0 --out run");
    output_of("eval \"$(grep -o 'forkwise run[^<]*--schedulers steal [^<]*' run/report.html | "
              "head -n 1) --rounds 1 --out again\"");
    const std::vector<Cell> again = cells_in("again");
    ASSERT_EQ(again.size(), 1U);
    EXPECT_EQ(to_string(again[0].key), to_string(cells_in("run").at(1).key));
}

TEST_F(ReportCommand, EachRerunCommandOfAProgramRunsJustItsCell) {
    for (const std::string &program :
         {"--google-benchmark " + shell_command({shell_command({OUTSIDE_BENCHMARKS})}),
          std::string("--command 'serial=true' --command 'b=true {threshold} {x}' --thresholds 5 "
                      "--param 'x=1\\,2'")}) {
        shell("rm -rf run; forkwise run --rounds 1 --sample-ms 1 --out run " + program);
        const std::vector<Cell> cells = cells_in("run");
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string line =
                "$(grep -o 'forkwise run[^<]*--seed[^<]*' run/report.html | sed -n " +
                std::to_string(i + 1) +
                "p | sed 's/&lt;/</g; s/&gt;/>/g; s/&quot;/\"/g; s/&amp;/\\&/g')";
            output_of("rm -rf again; eval \"" + line + " --rounds 1 --out again\"",
                      cells[i].failure() ? 1 : 0);
            ASSERT_EQ(cells_in("again").size(), 1U);
            EXPECT_EQ(to_string(cells_in("again")[0].key), to_string(cells[i].key));
        }
    }
}

TEST_F(ReportCommand, EveryBuiltInExperimentHasAValidPlan) {
    for (const auto &file : fs::directory_iterator(Installation{prefix}.data() / "experiments"))
        output_of("forkwise run --dry-run " + file.path().stem().string());
}

TEST_F(ProfileCommand, WritesFindingsAChartAndATimeline) {
    EXPECT_THAT(output_of("forkwise profile --workload fib --sizes 20 --thresholds 10 --threads 1 "
                          "--rounds 1 --out why"),
                HasSubstr("Projected at most"));
    output_of("cd why && test -s profile.html && test -s charts/projection-fib.svg && "
              "grep -q traceEvents timeline.json");
}

TEST_F(ProfileCommand, RefusesWhatItCannotProfile) {
    EXPECT_THAT(output_of("forkwise profile --workload fib --schedulers serial", 2),
                HasSubstr("parallel schedulers"));
    EXPECT_THAT(output_of("forkwise profile --workload sum --thresholds 1..40", 2),
                HasSubstr("the limit is 32"));
}

} // namespace
} // namespace forkwise

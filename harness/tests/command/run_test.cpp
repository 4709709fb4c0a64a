// The command from the outside, with a fake runner that fails on request.
#include "command_fixture.hpp"

#include <unistd.h>

namespace forkwise {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class RunCommand : public CommandTest {
protected:
    RunCommand() {
        prefix = scratch.path() / "copy";
        make_folder(prefix / "bin");
        make_folder(prefix / "libexec/forkwise");
        fs::copy_file(BUILD_FOLDER "/bin/forkwise", prefix / "bin/forkwise");
        fs::create_symlink(FAKE_RUNNER, prefix / "libexec/forkwise/forkwise-cell");
        fs::create_symlink(BUILD_FOLDER "/share", prefix / "share");
    }

    const std::string small = "forkwise run --workload sum --schedulers steal --threads 1 ";
    /// Starts a run of 12 samples as $run, and waits until its sixth hangs as $runner.
    const std::string stuck = "FAKE_RUNNER_GATE=gate FAKE_RUNNER_OPEN=5 " + small +
                              "--sizes 1,2 --rounds 6 --out out & run=$!\n"
                              "await $run test -e gate.pid; runner=$(cat gate.pid)\n";
};

TEST_F(RunCommand, WritesTheSamplesAndTheReport) {
    output_of("forkwise RUN --workload SUM --sizes 1e3, 2k --threads 1..2 --rounds 6 --seed 5 "
              "--out 'a `b` <c>'");
    const forkwise::Run run = load_run(scratch.path() / "a `b` <c>");
    EXPECT_EQ(run.seed, 5U);
    EXPECT_EQ(samples_in("a `b` <c>"), 2U * 5 * 6);
    EXPECT_EQ(run.sweeps[0]
                  .find({"sum", 2000, 10, "steal", 2, "compact", Arm::none, {}})
                  ->samples[0]
                  .wall_ns,
              1000);
    for (const char *file : {"summary.csv", "report.md", "report.html"})
        EXPECT_TRUE(fs::exists(run.folder / file)) << file;
}

TEST_F(RunCommand, RecordsEachFailureAndGoesOn) {
    output_of(small + "--param fault=none,wrong,kill,garbage,starved --rounds 2 --out out", 1);
    output_of(small + "--param fault=hang --timeout 0.1 --out slow", 1);
    std::map<std::string, std::string> seen;
    for (const char *folder : {"out", "slow"})
        for (const Cell &cell : cells_in(folder))
            for (const Sample &sample : cell.samples)
                seen[cell.key.params.at("fault")] +=
                    to_string(sample.status) + ": " + sample.message;
    EXPECT_EQ(seen, (std::map<std::string, std::string>{
                        {"none", "ok: ok: "},
                        {"wrong", "wrong: as asked"},
                        {"starved", "starved: as asked"},
                        {"kill", "crashed: killed by signal 9 (Killed): last words"},
                        {"garbage", "crashed: exited with status 0 without a valid reply ('\"not "
                                    "an object\"' is not a JSON object)"},
                        {"hang", "timeout: no answer within 0.1 s"}}));
}

TEST_F(RunCommand, ExpectedStarvingAndMissingPeersAreNoFailures) {
    write_file(
        scratch.path() / "e.toml",
        "workloads = 'sum'\nschedulers = 'steal, tbb'\nthreads = 1\nrounds = 1\n"
        "may_starve = true\ncount_forks = true\nparams.fault = 'none, starved, unsupported'");
    EXPECT_THAT(output_of("forkwise run e.toml --out out"),
                HasSubstr("tbb is missing: forkwise was built without oneTBB"));
    EXPECT_EQ(load_run(scratch.path() / "out").missing.count("tbb"), 1U);
    EXPECT_THAT(cells_in("out").at(0).counter("forks_written"), testing::ElementsAre(99));
    output_of(small + "--param fault=none,starved");
    EXPECT_THAT(output_of(small + "--param fault=starved", 1),
                HasSubstr("no cell could run: as asked (starved)"));
    output_of("sed -i /may_starve/d e.toml; forkwise run e.toml", 1);
    EXPECT_THAT(output_of(small + "--param fault=unsupported", 1),
                HasSubstr("no cell could run: as asked"));
}

TEST_F(RunCommand, APeerJoinsUnderItsOwnName) {
    output_of(
        "forkwise run --workload sum --schedulers steal,other --threads 1 --rounds 1 --out out "
        "--peer other=copy/libexec/forkwise/forkwise-cell:central");
    EXPECT_EQ(cells_in("out").at(0).key.scheduler, "other");
    output_of("forkwise run --resume out");
}

TEST_F(RunCommand, BadUsageGetsOneLineAndLeavesNothing) {
    const std::map<std::string, std::string> cases = {
        {"rnu", "unknown command 'rnu' (did you mean 'run'?)"},
        {"run --workload sum --thread 2", "unknown flag '--thread' (did you mean '--threads'?)"},
        {"run --workload sum --schedulers stael", "--schedulers: unknown scheduler 'stael'"},
        {"run --workload sum --rounds", "--rounds"},
        {"run --workload sum --budget soon", "--budget: 'soon' is not a time"},
        {"run --workload sum --param fault", "is not NAME=A,B"},
        {"run --workload sum --sizes 1..9999 --thresholds 1..9999", "limit of 100000 cells"},
        {"run --workload sum --cflags -O0",
         "--cflags only applies to a workload in a C or C++ file"},
        {"run --workload sum --schedulers steal --peer p=copy/libexec/forkwise/forkwise-cell:steal",
         "'p' is not among --schedulers"},
        {"run none.toml", "cannot read none.toml"},
        {"run --resume nowhere", "cannot open folder nowhere"},
        {"tune --workload sum --sizes 1,2", "one size"},
        {"compare nothing", "is not a folder, a source file or a git ref"}};
    for (const auto &[words, cause] : cases) {
        const std::string output = output_of("forkwise " + words, 2);
        EXPECT_THAT(output, HasSubstr(cause));
        EXPECT_EQ(output.find('\n'), output.size() - 1) << output;
    }
    EXPECT_FALSE(fs::exists(scratch.path() / "results"));
}

TEST_F(RunCommand, ADryRunOnlyEstimates) {
    EXPECT_THAT(output_of(small + "--sizes 1..50 --dry-run --out out"),
                HasSubstr("50 cells, 500 samples.\nEstimated time: "));
    EXPECT_FALSE(fs::exists(scratch.path() / "out"));
}

TEST_F(RunCommand, NeverOverwrites) {
    output_of(small + "--rounds 1 --out out");
    EXPECT_THAT(output_of(small + "--rounds 2 --out out", 2), HasSubstr("never overwritten"));
    EXPECT_THAT(output_of(small + "--rounds 2 --out out --resume", 2), HasSubstr("another plan"));
    EXPECT_EQ(samples_in("out"), 1U);
}

TEST_F(RunCommand, CtrlCKeepsTheSamplesAndLeavesNoChild) {
    EXPECT_THAT(
        output_of(
            stuck + "kill -INT $run; wait $run; status=$?; [ ! -e /proc/$runner ] && exit $status",
            130),
        HasSubstr("forkwise run --resume out"));
    EXPECT_EQ(samples_in("out"), 5U);
    output_of("forkwise run --resume out");
    EXPECT_EQ(samples_in("out"), 12U);
}

TEST_F(RunCommand, ResumesAfterKillNine) {
    output_of(stuck + "kill -KILL $run; wait $run; while lives $runner; do sleep 0.01; done");
    EXPECT_EQ(samples_in("out"), 5U);
    output_of(small + "--sizes 1,2 --rounds 6 --out out --resume");
    EXPECT_EQ(samples_in("out"), 12U);
}

TEST_F(RunCommand, TwoRunsShareNeitherAFolderNorTheCpus) {
    const std::string output =
        output_of(stuck + "forkwise run --resume out; echo status $?\n" + small +
                  "--rounds 1 --out second 2>log & second=$!\n"
                  "await $second grep -qs Waiting log\n"
                  "ls second | grep . && exit 9\nkill $run; wait $second");
    EXPECT_THAT(output, AllOf(HasSubstr("out is locked"), HasSubstr("status 2")));
    EXPECT_EQ(samples_in("second"), 1U);
}

TEST_F(RunCommand, ShardsMergeIntoTheWholePlan) {
    output_of("for i in 1 2 3; do " + small +
              "--sizes 1,2 --rounds 1 --shard $i/3 --out s$i --resume || exit; done");
    const auto runs =
        load_runs({scratch.path() / "s1", scratch.path() / "s2", scratch.path() / "s3"});
    ASSERT_EQ(runs.size(), 1U);
    EXPECT_EQ(runs[0].sweeps.at(0).cells.size(), 2U);
    EXPECT_EQ(load_run(scratch.path() / "s1").seed, load_run(scratch.path() / "s2").seed);
}

TEST_F(RunCommand, AFullDiskKeepsWholeSamples) {
    EXPECT_THAT(output_of("ulimit -f 8; " + small + "--rounds 100 --out out", 1),
                AllOf(HasSubstr("cannot write out/samples.csv: File too large"),
                      HasSubstr("samples so far are kept")));
    EXPECT_GT(samples_in("out"), 10U);
    EXPECT_EQ(read_file(scratch.path() / "out/samples.csv").back(), '\n');
    output_of("forkwise run --resume out");
    EXPECT_EQ(samples_in("out"), 100U);
}

TEST_F(RunCommand, AFolderThatCannotBeWrittenIsNamed) {
    EXPECT_THAT(output_of("touch file; " + small + "--out file/out", 1),
                HasSubstr("cannot create folder file/out"));
    if (geteuid() == 0) GTEST_SKIP() << "no folder is read-only to root";
    EXPECT_THAT(output_of("mkdir -m 555 out; " + small + "--out out", 1),
                HasSubstr("cannot write out/samples.csv: Permission denied"));
}

TEST_F(RunCommand, ListsAndDescribes) {
    EXPECT_THAT(output_of("forkwise list"), AllOf(HasSubstr("--param fault=none,"),
                                                  HasSubstr("missing: "), HasSubstr("compare")));
    EXPECT_THAT(output_of("forkwise machine"), HasSubstr("Fake CPU"));
}

TEST_F(RunCommand, CompareAndTuneGiveTheirStatus) {
    const std::string compare =
        "forkwise compare copy copy/bin/forkwise --workload sum --threads 1 ";
    EXPECT_THAT(output_of(compare + "--rounds 6 --out out >/dev/null && cat out/verdict.md"),
                HasSubstr("No regression"));
    output_of(compare + "--budget 1ms", 4);
    output_of(compare + "--param fault=kill", 1);
    output_of(compare + "--param fault=unsupported", 1);
    output_of(compare + "--rounds 6 --schedulers steal,tbb", 1);
    EXPECT_THAT(
        output_of("forkwise tune --workload sum --sizes 100 --schedulers steal --thresholds 4"),
        HasSubstr("{.scheduler = FW_STEAL, .threads = 2}"));
}

} // namespace
} // namespace forkwise

// Users' own workloads, with the real runner and a real compiler.
#include "command_fixture.hpp"

namespace forkwise {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class OwnCode : public CommandTest {
protected:
    /// Sleeps for NAP ms, which a comparison cannot miss however busy the machine is.
    void write_workload(const std::string &file, const std::string &first_line) {
        write_file(scratch.path() / file, first_line + R"(
#include <forkwise/workload.h>
#include <poll.h>
static fw_status run(fw_trial *trial) {
    poll(NULL, 0, NAP);
    fw_trial_count(trial, "step seen", (double)trial->parameters[0]);
    return FW_OK;
}
FW_WORKLOAD(.name = "nap", .size_unit = "naps", .size = {.usual = 1}, .run = run,
            .parameters = {{.name = "step", .integers = {.usual = 1}}})
)");
    }

    const std::string quickly = " --threads 1 --sample-ms 1 ";
};

TEST_F(OwnCode, TheTemplateRunsOnEverySchedulerUnderAnAwkwardName) {
    const std::string name = "-a `b` \"c\" <d>|e=f,g";
    output_of("forkwise new " + shell_command({"./" + name}));
    EXPECT_THAT(output_of("forkwise new " + shell_command({"./" + name}), 2),
                HasSubstr("already exists"));
    output_of("forkwise run --workload " + shell_command({name + ".c"}) + quickly +
              "--rounds 1 --out out --schedulers "
              "serial,serial-recursive,central,steal,fifo,adaptive,chase-lev");
    EXPECT_EQ(samples_in("out"), 7U);
    for (const Cell &cell : cells_in("out")) EXPECT_EQ(cell.samples.at(0).status, Status::ok);
}

TEST_F(OwnCode, TakesSourcesFlagsAndParametersAndNoticesAChange) {
    write_workload("nap.c", "int nap(const char *);\n#define NAP nap(WORDS)");
    write_file(scratch.path() / "more.c", "#include <string.h>\nint nap(const char *s) { return "
                                          "strcmp(s, \"a `b`\") ? 1000000 : 0; }");
    output_of("forkwise run --workload nap.c --source more.c --cflags \"'-DWORDS=\\\"a "
              "\\`b\\`\\\"'\" --libs -lrt" +
              quickly + "--schedulers steal --param step=3,4 --rounds 1 --out out");
    EXPECT_THAT(cells_in("out").at(1).counter("step seen"), testing::ElementsAre(4));
    output_of("cd / && forkwise run --resume \"$TMPDIR/out\"");
    EXPECT_THAT(output_of("sed -i s/1000000/7/ more.c; forkwise run --resume out", 2),
                HasSubstr("has changed"));
}

TEST_F(CommandTest, TheSerialCellOfTimedTasksDoesTheSameWork) {
    output_of("forkwise run --workload tree --sizes 4 --thresholds 1e5 --schedulers serial "
              "--rounds 1 --sample-ms 1 --out out");
    EXPECT_EQ(cells_in("out").at(0).key.threshold, 100'000);
}

TEST_F(OwnCode, TheCppTemplateRunsWithACSourceAndFailsBeyondItsTolerance) {
    output_of("forkwise new mine.cpp; echo 'int new = 1;' >plain.c");
    const std::string run = "rm -rf out; forkwise run mine.cpp --rounds 1 --out out" + quickly;
    output_of(run + "--source plain.c --cflags -std=c++20 --param power=0.5,1e0");
    for (const Cell &cell : cells_in("out")) EXPECT_FALSE(cell.unverified());
    EXPECT_THAT(output_of(run + "--param power=two", 2), HasSubstr("'two' is not a number"));
    EXPECT_THAT(
        output_of("sed -i 's/+ lower/+ lower + 1/' mine.cpp; " + run + "--schedulers steal", 1),
        HasSubstr("with a tolerance of 1e-09"));
}

TEST_F(OwnCode, TakesTextAndFilesAndReportsAnException) {
    write_file(scratch.path() / "w.cpp", R"(#include <forkwise/workload.h>
        #include <stdexcept>
        static fw_status run(fw_trial *trial) {
            throw std::runtime_error(std::string(trial->texts[0]) + " and " + trial->texts[1]);
        }
        FW_WORKLOAD(.name = "w", .parameters = {{.name = "word", .kind = FW_TEXT, .usual = "Tea"},
                                                {.name = "input", .kind = FW_FILE}}, .run = run))");
    const std::string run = "forkwise run w.cpp --schedulers steal" + quickly;
    EXPECT_THAT(output_of(run + "--param input=w.cpp", 1), HasSubstr("it threw: Tea and w.cpp"));
    EXPECT_THAT(output_of(run + R"(--param input=w.cpp --param 'word=a\, b')", 1),
                HasSubstr("it threw: a, b and w.cpp"));
    EXPECT_THAT(output_of(run + "--param input=none", 2), HasSubstr("there is no file 'none'"));
    EXPECT_THAT(output_of(run, 1), HasSubstr("it needs --param input=VALUE"));
}

TEST_F(OwnCode, TheCppInterfaceRunsOnTheCellsPoolAndSerially) {
    write_file(scratch.path() / "w.cpp", R"(#include <forkwise.hpp>
        #include <forkwise/workload.h>
        static fw_pool *used;
        static const char *setup(fw_trial *trial) { return trial->expected = 3, nullptr; }
        static fw_status run(fw_trial *trial) {
            const auto [a, b] = fw::join([] { return used = fw::current_pool(), 1; },
                                         [] { return 2; });
            trial->answer = a + b;
            return FW_OK;
        }
        static void report(fw_trial *trial) { fw_trial_count(trial, "own", used == trial->pool); }
        FW_WORKLOAD(.name = "w", .setup = setup, .run = run, .report = report))");
    output_of("forkwise run w.cpp --schedulers serial,steal --threads 2 --sample-ms 1 --rounds 1 "
              "--out out");
    EXPECT_THAT(cells_in("out").at(1).counter("own"), testing::ElementsAre(1));
    EXPECT_THAT(output_of("forkwise profile w.cpp --threads 1 --rounds 1"),
                HasSubstr("no work and span"));
}

class OnPeers : public OwnCode {
protected:
    bool has(const std::string &peer) const {
        return fs::exists(prefix / "libexec/forkwise" / ("forkwise-cell-" + peer));
    }

    Sample sample_of(const std::string &file, const std::string &scheduler) const {
        shell("rm -rf out; forkwise run " + file +
              " --threads 3 --sample-ms 1 --rounds 1 --out out --schedulers " + scheduler);
        return cells_in("out").at(0).samples.at(0);
    }
};

TEST_F(OnPeers, ForksAndLoopsGiveTheSameAnswerInCAndCpp) {
    for (const char *file : {"w.c", "w.cpp"}) {
        fs::copy(SOURCE_FOLDER "/whole_api.c", scratch.path() / file);
        for (const std::string scheduler :
             {"serial-recursive", "tbb", "tbb-affinity", "libgomp", "libgomp-guided", "libomp"}) {
            if (!is_serial(scheduler) && !has(split(scheduler, '-')[0])) continue;
            const Sample sample = sample_of(file, scheduler);
            EXPECT_EQ(sample.status, Status::ok) << file << scheduler << sample.message;
        }
    }
    if (!has("tbb")) return;
    EXPECT_THAT(sample_of("w.c", "tbb-invoke").message, HasSubstr("has only"));
}

TEST_F(OnPeers, CallsThatTheyLackAreNamedAndStillRunSeriallyAndUnderProfile) {
    fs::copy(SOURCE_FOLDER "/beyond_peers.c", scratch.path() / "w.c");
    const std::string profile = "forkwise profile w.c --threads 2 --rounds 1 --param call=";
    EXPECT_THAT(output_of(profile + "scan,tiles,sort --out untraced"),
                AllOf(HasSubstr("no work and span"), testing::Not(HasSubstr("the work is"))));
    EXPECT_EQ(ranges::count(cells_in("untraced"), Status::ok, &Cell::status), 6);
    EXPECT_THAT(output_of(profile + "stop"), HasSubstr("the work is"));
    if (!has("tbb")) GTEST_SKIP() << "needs oneTBB";
    EXPECT_THAT(sample_of("w.c", "tbb").message, HasSubstr("that this runtime lacks (fw_"));
}

TEST_F(OnPeers, APeerWithOnlyLoopsRefusesForks) {
    if (!has("pthreadpool")) GTEST_SKIP() << "needs pthreadpool";
    output_of("forkwise new w.c");
    EXPECT_THAT(sample_of("w.c", "pthreadpool").message, HasSubstr("that this runtime lacks"));
}

TEST_F(OnPeers, SubmissionsRunWhereTheyCanAndElsewhereSayWhyNot) {
    if (!has("gthreadpool") || !has("tbb")) GTEST_SKIP() << "needs GLib and oneTBB";
    write_file(scratch.path() / "w.c", R"(#include <forkwise/workload.h>
        static void nothing(void *unused) {}
        static int one(void *unused, void **value) { return *value = (void *)1, 0; }
        static const char *setup(fw_trial *trial) { return trial->expected = 1, NULL; }
        static fw_status run(fw_trial *trial) {
            fw_future *future;
            fw_execute(trial->pool, nothing, NULL);
            fw_submit(trial->pool, &future, &(fw_action){.function = one});
            fw_status status = fw_future_get(future, (void **)&trial->answer, FW_FOREVER);
            fw_future_release(future);
            return status;
        }
        FW_WORKLOAD(.name = "w", .style = FW_SUBMITTING, .setup = setup, .run = run))");
    for (const char *peer : {"gthreadpool", "tbb"})
        EXPECT_EQ(sample_of("w.c", peer).status, Status::ok) << peer;
    output_of("sed -i 's/fw_future_release/fw_future_cancel/' w.c");
    EXPECT_EQ(sample_of("w.c", "tbb").message,
              "it uses a part of forkwise that this runtime lacks (fw_future_cancel)");
}

TEST_F(OwnCode, APeersBadReplyNamesTheField) {
    const std::pair<const char *, const char *> cases[] = {
        {R"("wall_ns":5)", "the field 'status' is missing"},
        {R"("status":"ok")", "the field 'wall_ns' is missing"},
        {R"("status":"ok","wall_ns":"5")", "'wall_ns' is '\"5\"', which is not a number"},
        {R"("status":"ok","wall_ns":1e308)", "'wall_ns' is 1e+308"},
        {R"("status":"ok","wall_ns":5,"counters":[])",
         "'counters' is '[]', which is not an object"}};
    for (const auto &[fields, cause] : cases) {
        write_file(scratch.path() / "peer",
                   std::string("#!/bin/sh\necho '{\"schedulers\":[\"p\"],\"workloads\":[],") +
                       fields + "}' >&3");
        EXPECT_THAT(
            output_of("chmod +x peer; forkwise run --workload fib --peer p=peer --schedulers p" +
                          quickly,
                      1),
            HasSubstr(cause));
    }
}

TEST_F(OwnCode, CompilerTroubleComesThrough) {
    write_workload("bad.c", "#error first\n#error second");
    EXPECT_THAT(output_of("forkwise run --workload bad.c", 2),
                AllOf(HasSubstr("bad.c:1:2: error"), HasSubstr("bad.c:2:2: error")));
    EXPECT_THAT(output_of("CC=no-such-cc forkwise run --workload bad.c", 1),
                HasSubstr("the C compiler 'no-such-cc' could not be started"));
    EXPECT_THAT(output_of("forkwise run --workload absent.c", 2), HasSubstr("there is no file"));
    EXPECT_THAT(output_of("echo 'int x;' >plain.c; forkwise run --workload plain.c", 2),
                HasSubstr("FW_WORKLOAD"));
}

TEST_F(OwnCode, IsCompiledOnlyForTheSchedulersAskedFor) {
    write_workload("nap.c", "#define NAP 0\n#ifdef FW_THIS_BUILD\n#error a stand-in\n#endif");
    const std::string run = "forkwise run nap.c --rounds 1" + quickly + "--schedulers steal";
    EXPECT_THAT(output_of(run), testing::Not(HasSubstr("a stand-in")));
    EXPECT_THAT(output_of(run + ",serial"),
                AllOf(HasSubstr("a stand-in"), HasSubstr("it does not compile for serial")));
}

TEST_F(OwnCode, AKilledCommandLeavesNoProcessAndNoFolder) {
    write_workload("nap.c",
                   "#include <stdlib.h>\n#define NAP system(\"setsid sh -c 'echo $$ >draft; "
                   "mv draft stray; exec sleep 999' & sleep 999\")");
    output_of("forkwise run --workload nap.c --out out" + quickly + R"(& command=$!
              await $command test -e stray
              ls -d forkwise-*/ || exit 1
              kill -9 $command
              while ls -d forkwise-*/; do sleep 0.01; done
              ! kill -0 $(cat stray))");
}

TEST_F(OwnCode, TheEnvironmentDoesNotChangeACellUnseen) {
    write_workload("nap.c", "#include <stdlib.h>\n#define NAP (getenv(\"OMP_PROC_BIND\") || "
                            "!getenv(\"MALLOC_ARENA_MAX\") ? abort(), 0 : 0)");
    EXPECT_THAT(output_of("OMP_PROC_BIND=true MALLOC_ARENA_MAX=1 forkwise run --workload nap.c "
                          "--schedulers steal --rounds 1 --out out" +
                          quickly),
                AllOf(HasSubstr("without OMP_PROC_BIND"), HasSubstr("with MALLOC_ARENA_MAX='1'")));
    EXPECT_EQ(load_run(scratch.path() / "out").machine.environment.at("MALLOC_ARENA_MAX"), "1");
}

TEST_F(OwnCode, BusyNeighboursAreNoDisturbanceButMakeItWait) {
    output_of("taskset -c $(cut -d' ' -f39 /proc/self/stat) forkwise run --workload tree --sizes 1 "
              "--thresholds 5e7 --schedulers steal --param busy_neighbours=2 --rounds 1 --out out" +
              quickly);
    const Sample sample = cells_in("out").at(0).samples.at(0);
    EXPECT_FALSE(sample.disturbed);
    if (std::isnan(sample.waited_ns)) GTEST_SKIP() << "this kernel does not count waits";
    EXPECT_GT(sample.waited_ns, 1e7);
}

TEST_F(OwnCode, APeerWhoseThreadsShareACpuFails) {
    write_file(scratch.path() / "peer", R"(#!/bin/sh
        echo '{"schedulers":["p"],"workloads":[],"status":"ok","wall_ns":5,"placement":"0;0"}' >&3)");
    output_of(
        "forkwise run --workload fib --threads cores --schedulers steal --rounds 1 --out one");
    if (cells_in("one").at(0).key.threads < 2) GTEST_SKIP() << "needs two CPUs";
    EXPECT_THAT(output_of("chmod +x peer; forkwise run --workload fib --peer p=peer --schedulers p "
                          "--threads 2",
                          1),
                HasSubstr("misplaced: its threads had to share CPUs: 0;0"));
}

TEST_F(OwnCode, ComparesTwoGitRefs) {
    write_workload("nap.c", "#include \"nap.h\"");
    output_of("git init -q . && for nap in 0 15; do echo \"#define NAP $nap\" >nap.h; git add "
              "nap.c nap.h\n"
              "git -c user.name=test -c user.email=test@example.org commit -qm $nap || exit; done; "
              "rm nap.h");
    EXPECT_THAT(output_of("forkwise compare HEAD~ HEAD --workload nap.c --rounds 1" + quickly, 3),
                HasSubstr("**Regression:**"));
}

} // namespace
} // namespace forkwise

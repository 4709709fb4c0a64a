// --command and --google-benchmark. The programs report made-up times, so no test depends on a
// clock.
#include "command_fixture.hpp"

namespace forkwise {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Programs : public CommandTest {
protected:
    void script(const std::string &name, const std::string &text) const {
        make_folder((scratch.path() / name).parent_path());
        write_file(scratch.path() / name, "#!/bin/sh\n" + text + "\n");
        fs::permissions(scratch.path() / name, fs::perms::owner_all);
    }

    std::string run(const std::string &flags, int status = 0) const {
        return output_of("rm -rf out; forkwise run --rounds 1 --sample-ms 0.001 --out out " + flags,
                         status);
    }

    std::vector<double> times() const {
        std::vector<double> all;
        for (const Cell &cell : cells_in("out")) all.push_back(cell.samples.at(0).wall_ns);
        return all;
    }

    std::string file(const std::string &name) const { return read_file(scratch.path() / name); }

    const std::string reporting = " --reported-time 'took {us} us' ";
};

TEST_F(Programs, GetEachValueAsOneWordAndTheCpusOfTheirThreads) {
    script("show", R"(printf '[%s]' "$@" "$GRAIN" $(nproc) >seen)");
    run(R"(--command "./show -t{threads} {size} '{the_text}' {{size}} '{a b}' \$HOME" --env 'GRAIN=g{threshold}' )"
        R"(--threads 1 --sizes 1e3 --thresholds 7 --param 'the_text=a; `b` *')");
    EXPECT_EQ(file("seen"), "[-t1][1000][a; `b` *][{size}][{a b}][$HOME][g7][1]");
}

TEST_F(Programs, AValueStaysTextInAShellsScript) {
    write_file(scratch.path() / "line", R"(printf '[%s]' {v} "<{v}>" '<{v}>' ${PWD:+x} >seen)");
    run(R"x(--shell --command "$(cat line)" --param "v=a  '\"\$(id)")x");
    EXPECT_EQ(file("seen"), R"x([a  '"$(id)][<a  '"$(id)>][<a  '"$(id)>][x])x");
}

TEST_F(Programs, SeveralCommandsAreArmsAndMayReportTheirOwnTime) {
    run("--command 'slow=echo took 9 us' --command 'echo took 1 us, then took x us' "
        "--command 'echo took 2.5 us'" +
        reporting);
    EXPECT_THAT(times(), ElementsAre(1000, 2500, 9000));
    EXPECT_EQ(cells_in("out").at(1).key.scheduler, "echo-2");
    EXPECT_THAT(run("--command 'echo took 1,5 us'" + reporting, 1),
                HasSubstr("printed nothing like"));
}

TEST_F(Programs, OneThatFailsInAnyWayCostsNoOtherSample) {
    script("crash", "kill -SEGV $$");
    EXPECT_THAT(run("--command ./absent --command 'ls /nowhere' --command ./crash --command true "
                    "--command yes --rounds 2",
                    1),
                AllOf(HasSubstr("'./absent' could not be started: No such file"),
                      HasSubstr("exited with status 2: ls:"), HasSubstr("signal 11"),
                      HasSubstr("256 MB of output")));
    EXPECT_EQ(samples_in("out"), 6U);
    EXPECT_THAT(run("--command 'sleep 100' --timeout 0.05", 1),
                HasSubstr("still running after 0.05 s"));
}

TEST_F(Programs, TheOutputIsVerifiedOnRequest) {
    run("--command 'echo n={size}' --sizes 5 --expect 'n={size}'");
    EXPECT_THAT(run("--command 'echo 41' --expect 42", 1), HasSubstr("its output lacks '42'"));
    output_of("seq 3 >right-3; seq 3 >right-4");
    EXPECT_THAT(run("--command 'seq {size}' --sizes 3,4 --expect-file 'right-{size}'", 1),
                AllOf(HasSubstr("differs from right-4"), HasSubstr("1 of 2 cells")));
}

TEST_F(Programs, BadInputIsRefusedBeforeAnythingRuns) {
    const std::pair<const char *, const char *> cases[] = {
        {"--command 'touch ran {thraeds}'", "did you mean 'threads'"},
        {"--command 'touch ran' --env 'A={sise}'", "--env: unknown placeholder 'sise'"},
        {"--command 'touch ran {size}'", "needs values from --sizes"},
        {"--command 'touch ran' --thresholds 4", "nothing has the placeholder {threshold}"},
        {"--command 'touch ran | cat'", "add --shell"},
        {"--command 'A=1 touch ran'", "set a variable with --env"},
        {"--command \"touch 'ran\"", "quote is not closed"},
        {"--command 'touch ran' --workload sum", "only one kind"},
        {"--workload sum --expect 4", "--expect only applies"},
        {"--command 'touch ran' --reported-time took", "needs one of {ns}"},
        {"--google-benchmark true", "lists no benchmarks"}};
    for (const auto &[flags, cause] : cases) EXPECT_THAT(run(flags, 2), HasSubstr(cause));
    EXPECT_FALSE(fs::exists(scratch.path() / "ran"));
}

TEST_F(Programs, ARunOfCommandsResumesFromAnyFolder) {
    script("p", "echo took $1$2 us");
    run("--shell --command './p {size} {a_b}' --sizes 1 --param a_b=2 --rounds 2" + reporting);
    output_of("sed -i '$d' out/samples.csv; cd /; forkwise run --resume \"$TMPDIR/out\"");
    EXPECT_EQ(cells_in("out").at(0).samples.at(1).wall_ns, 12'000);
}

TEST_F(Programs, TuneFindsTheBestThreshold) {
    script("p", "echo took $((100 + ($1 - 16) * ($1 - 16))) us");
    shell("forkwise tune --command './p {threshold}' --thresholds 1..64:x4 --sample-ms 0.001 --out "
          "out" +
          reporting);
    // Beside other tests the advice is rightly withheld, but the finalists are the same.
    EXPECT_THAT(file("out/advice.txt"),
                AllOf(testing::ContainsRegex("\n +16 [^\n]*100 µs +24.0x"),
                      testing::ContainsRegex("Use a threshold of 16\\.|machine was busy"),
                      testing::Not(HasSubstr("fw_pool"))));
}

TEST_F(Programs, CompareRunsEachRefsOwnBuild) {
    const std::string compare = "cd r; forkwise compare --rounds 6 --sample-ms 0.001 " + reporting;
    script("r/source", "echo took 10 us");
    output_of("cd r; git init -q .; git add source; git -c user.name=t -c user.email=t@example.org "
              "commit -qm one; sed -i s/10/20/ source; cp source built");
    output_of(compare + "HEAD --build 'cp source built' --command $PWD/built", 3);
    EXPECT_THAT(output_of(compare + "HEAD --command ./built", 2),
                HasSubstr("built is not in HEAD"));
    EXPECT_THAT(output_of("PATH=$PWD/r:$PATH; " + compare + "HEAD --command built", 2),
                HasSubstr("would use built from the working tree"));
}

TEST_F(Programs, CompareTakesTwoFolders) {
    script("old/p", "echo took 10 us");
    script("new/p", "echo took 13 us");
    output_of("forkwise compare old new --command ./p --rounds 6 --sample-ms 0.001" + reporting, 3);
}

TEST_F(Programs, EachGoogleBenchmarkIsACell) {
    EXPECT_THAT(run("--sample-ms 1 --google-benchmark " +
                        shell_command({shell_command({OUTSIDE_BENCHMARKS})}),
                    1),
                HasSubstr("wrong: no input"));
    EXPECT_THAT(times(), ElementsAre(20'000, 200'000, 30'000, 0, 100'000));
    EXPECT_THAT(cells_in("out").at(0).counter("hits"), ElementsAre(7));
}

TEST_F(Programs, ABenchmarkThatIsNewInTheHeadIsLeftOut) {
    for (const auto &[side, filter] : {std::pair("old", "/20/"), std::pair("new", "/20")})
        script(std::string(side) + "/suite",
               shell_command({OUTSIDE_BENCHMARKS}) + " --benchmark_filter=" + filter + " \"$@\"");
    EXPECT_THAT(
        output_of("forkwise compare old new --google-benchmark ./suite --rounds 6 --sample-ms 1"),
        AllOf(HasSubstr("No regression"), HasSubstr("New in the head")));
}

} // namespace
} // namespace forkwise

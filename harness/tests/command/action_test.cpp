// The measuring step of action.yml, in shallow clones of a scratch repository.
#include "command_fixture.hpp"

namespace forkwise {
namespace {

using testing::HasSubstr;

/// The third of four commits makes the workload sleep nine times as long, which no busy machine can
/// hide.
class Action : public CommandTest {
protected:
    Action() {
        write_file(scratch.path() / "nap.c", R"(#include <forkwise/workload.h>
#include <poll.h>
#include "nap.h"
static fw_status run(fw_trial *trial) { (void)trial; poll(NULL, 0, NAP); return FW_OK; }
FW_WORKLOAD(.name = "nap", .size_unit = "naps", .size = {.usual = 1}, .run = run)
)");
        output_of(R"(set -e; git init -q -b main origin; cd origin; cp ../nap.c 'a nap.c'
            git config user.name test; git config user.email test@example.org
            git config uploadpack.allowAnySHA1InWant true
            for nap in 1 01 9 011; do # The second and the fourth only respell the one before.
                echo "#define NAP $nap" >nap.h
                git add .; git commit -qm $nap; git branch nap-$nap
            done)");
    }

    /// Returns the job summary, after all that the step printed.
    std::string step(const std::string &branch, const std::string &inputs, int status) {
        constexpr const char *script = R"(rm -rf clone out summary
            git clone -q --depth 1 -b {} "file://$PWD/origin" clone && cd clone || exit 9
            sha() {{ git -C ../origin rev-parse "$1"; }}
            env MODE=compare OUT=../out GITHUB_STEP_SUMMARY=../summary \
                ARGS="--workload 'a nap.c' --threads 1 --sample-ms 1 --rounds 6 --budget 8" \
                {} {} measure >../log
            status=$?; grep '^::' ../log; cat ../summary 2>/dev/null; exit $status)";
        return output_of(std::format(script, branch, inputs, shell_command({ACTION_SCRIPT})),
                         status);
    }

    /// The subject of the commit that the step compared with.
    std::string base() {
        const std::string commit = load_run(scratch.path() / "out").sides.at("base").commit;
        return output_of("git -C origin log -1 --format=%s " + commit);
    }
};

TEST_F(Action, DeepensTheCloneAndFailsARegression) {
    EXPECT_THAT(step("nap-9", "", 3), HasSubstr("**Regression:**"));
    EXPECT_EQ(base(), "01\n");
}

TEST_F(Action, FindsTheBaseOfEachKindOfEvent) {
    // One round decides nothing, which is a warning.
    const std::string quickly = " ARGS=\"--workload 'a nap.c' --threads 1 --budget 1ms\"";
    const std::map<std::string, std::string> bases = {
        {"PUSHED_ONTO=$(sha nap-1)", "1\n"},
        {"PUSHED_ONTO=0000000000", "01\n"},
        {"PUSHED_ONTO=1234567890123456789012345678901234567890", "01\n"},
        {"BASE=nap-1", "1\n"},
        {"BASE=origin/nap-1", "1\n"},
        {"BASE=HEAD~2", "1\n"},
        {"PULL_HEAD=$(sha nap-9) PULL_BASE=$(sha nap-1)", "1\n"},
        {"PULL_HEAD=$(sha nap-9) PULL_BASE=$(sha main)", "9\n"}};
    for (const auto &[inputs, subject] : bases) {
        EXPECT_THAT(step("nap-9", inputs + quickly, 0), HasSubstr("::warning::"));
        EXPECT_EQ(base(), subject) << inputs;
    }
}

TEST_F(Action, SaysWhatItCannotDo) {
    EXPECT_THAT(step("nap-1", "", 0), HasSubstr("first commit"));
    EXPECT_THAT(step("main", "BASE=absent", 2), HasSubstr("could not be fetched"));
    EXPECT_THAT(step("main", "MODE=gate", 2), HasSubstr("compare or report"));
    EXPECT_THAT(step("main", "ARGS=\"'open\"", 2), HasSubstr("quote"));
    EXPECT_THAT(step("main", "ARGS='--workload $(touch${IFS}ran).c'", 2), HasSubstr("$(touch"));
    output_of("test ! -e clone/ran");
}

TEST_F(Action, ReportsOnEachScheduler) {
    EXPECT_THAT(step("nap-1", "MODE=report", 0),
                testing::AllOf(HasSubstr("## Answer"), HasSubstr("| central | steal |")));
}

} // namespace
} // namespace forkwise

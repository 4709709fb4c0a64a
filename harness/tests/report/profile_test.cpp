#include "synthetic_run.hpp"

#include "report/profile.hpp"

#include <gmock/gmock.h>

namespace forkwise::synthetic {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class ProfileReport : public ::testing::Test {
protected:
    std::string markdown_for(const std::string &reply) {
        auto run = empty_run(2);
        run.folder = scratch.path();
        Sweep &sweep = add_sweep(run, "", {"fib", {20}, {1}, {"serial", "steal"}, {1, 2}});
        screen(sweep, [](const CellKey &key) { return 1e6 / key.threads; }, 0);
        report::write_profile(run,
                              {{sweep.cells.back().key, reply, "crashed: signal 11", "t.json"}});
        return read_file(scratch.path() / "profile.md");
    }

    ScratchFolder scratch;
};

TEST_F(ProfileReport, ProjectsTheBoundsFromWorkAndSpan) {
    const std::string text = markdown_for(R"({"work_ns": 1600, "span_ns": 100, "wall_ns": 900,
        "workers": [{"working_ns": 900, "searching_ns": 100, "asleep_ns": 0},
                    {"working_ns": 700, "searching_ns": 100, "asleep_ns": 200}],
        "counters": {"steals": 7, "peak_rss_kb": 2048}})");
    EXPECT_THAT(text, HasSubstr("the parallelism is 16.0"));
    EXPECT_THAT(text, HasSubstr("| 2 | 1.78x | 2.00x | 2.00x (2.00 to 2.00) |"));
    EXPECT_THAT(text, HasSubstr("| 16 | 8.00x | 16.0x |  |"));
    EXPECT_THAT(text, HasSubstr("| 256 | 15.1x | 16.0x |  |"));
    EXPECT_THAT(text, HasSubstr("80% of their time working, 10% searching and 10% asleep"));
    EXPECT_THAT(text, HasSubstr("| steals | 7 |"));
    EXPECT_THAT(read_file(scratch.path() / "charts/projection-fib.svg"),
                HasSubstr("projection: at most"));
}

TEST_F(ProfileReport, ProjectsNothingWithoutASpan) {
    const std::string text = markdown_for(R"({"wall_ns": 900})");
    EXPECT_THAT(text, HasSubstr("no work and span"));
    EXPECT_THAT(text, Not(HasSubstr("Projected")));
}

TEST_F(ProfileReport, SaysWhyAProfileFailed) {
    EXPECT_THAT(markdown_for(""), HasSubstr("there is no profile: crashed: signal 11"));
}

} // namespace
} // namespace forkwise::synthetic

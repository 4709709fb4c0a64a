// Runs that the first release stored must open whole in every later one.
#include "results/run.hpp"
#include "results/run_json.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace forkwise {
namespace {

using nlohmann::json;
using testing::Each;
using testing::ElementsAre;

const fs::path stored = STORED;

class StoredRun : public testing::TestWithParam<const char *> {
protected:
    fs::path folder = stored / GetParam();
    forkwise::Run run = load_run(folder);
};

TEST_P(StoredRun, LosesNoKeyOfItsPlan) {
    EXPECT_EQ(json::parse(format_run_json(run)), json::parse(read_file(folder / "run.json")));
}

TEST_P(StoredRun, LosesNoSample) {
    const std::string text = read_file(folder / "samples.csv");
    std::size_t samples = 0;
    for (const Sweep &sweep : run.sweeps)
        for (const Cell &cell : sweep.cells) {
            samples += cell.samples.size();
            EXPECT_FALSE(cell.unverified() || cell.disturbed());
        }
    EXPECT_EQ(samples, std::size_t(ranges::count(text, '\n') - 1));
}

INSTANTIATE_TEST_SUITE_P(Format1, StoredRun,
                         testing::Values("run", "tune", "compare", "profile", "shard-1"));

TEST(Format1, ACounterKeepsANameThatHasSinceBecomeAColumn) {
    const forkwise::Run run = load_run(stored / "run");
    const std::vector<Cell> &own = run.sweeps.at(2).cells;
    EXPECT_THAT(own.at(0).counter("verified"), testing::AllOf(testing::SizeIs(6), Each(7)));
    EXPECT_THAT(own.at(0).counter("counter.size"), testing::AllOf(testing::SizeIs(6), Each(3)));
    EXPECT_EQ(own.at(1).failure()->message, "the answer is 1, but should be 0");
}

TEST(Format1, ShardsMergeAndSayThatTheirSeedsDiffer) {
    const std::vector<forkwise::Run> runs = load_runs({stored / "shard-2", stored / "shard-1"});
    ASSERT_EQ(runs.size(), 1U);
    EXPECT_THAT(runs[0].shards, ElementsAre(1, 2));
    EXPECT_EQ(runs[0].sweeps.at(0).cells.size(), 4U);
    EXPECT_THAT(runs[0].machine.warnings.back(), testing::HasSubstr("different seeds"));
}

TEST(Format1, AKeyFromALaterReleaseIsNoObstacle) {
    json plan = json::parse(read_file(stored / "run/run.json"));
    plan["weather"] = plan["machine"]["altitude"] = 1;
    EXPECT_EQ(parse_run_json(plan.dump()).title, "A small run");
}

} // namespace
} // namespace forkwise

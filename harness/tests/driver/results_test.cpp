#include "input_errors.hpp"
#include "results/csv.hpp"
#include "results/run_writer.hpp"

#include <cmath>

namespace forkwise {
namespace {

using testing::ElementsAre;

class Results : public testing::Test {
protected:
    static forkwise::Run plan(const std::string &workload = "sum") {
        forkwise::Run run;
        run.workloads[workload] = {};
        run.schedulers["steal"] = {};
        run.sweeps = {{"main",
                       "",
                       2,
                       0,
                       false,
                       20,
                       {{{workload, 1'000'000, 2, "steal", 2, "compact", Arm::none, {}}}}}};
        return run;
    }

    fs::path save(forkwise::Run run, const std::string &name) {
        const RunWriter writer(FolderLock::for_new_run(scratch.path() / name), run);
        return run.folder;
    }

    /// The wall times that the text yields for the plan's one cell.
    std::vector<double> times_in(const std::string &csv) {
        write_file(folder / "samples.csv", csv);
        const forkwise::Run run = load_run(folder);
        EXPECT_EQ(run.sweeps[0].cells.size(), 1U);
        std::vector<double> times;
        for (const Sample &sample : run.sweeps[0].cells[0].samples) times.push_back(sample.wall_ns);
        return times;
    }

    ScratchFolder scratch;
    fs::path folder = save(plan(), "run");
    const std::string header =
        "workload,size,threshold,scheduler,threads,pin,status,round,wall_ns\n";
    const std::string key = "sum,1000000,2,steal,2,compact,ok,";
};

TEST_F(Results, AwkwardTextAndLateCountersSurviveTheFiles) {
    const std::string name = "=cmd|'a', \"b\" `c`; <d>";
    forkwise::Run run = plan(name);
    run.sweeps[0].cells[0].key.params["mode"] = "-x";
    RunWriter writer(FolderLock::for_new_run(scratch.path() / "awkward"), run);
    Sweep &sweep = run.sweeps[0];
    writer.record(sweep, sweep.cells[0],
                  {Phase::screen, 1, Status::ok, 12.5, 20, 3, 0.25, "0;1", ""}, {{"steals", 4}});
    writer.record(sweep, sweep.cells[0],
                  {Phase::screen, 2, Status::wrong, 0, 0, 0, 1, "", "@odd, \"text\""},
                  {{"size", -1.5}});

    const Cell cell = load_run(run.folder).sweeps.at(0).cells.at(0);
    EXPECT_EQ(cell.key, sweep.cells[0].key);
    ASSERT_EQ(cell.samples.size(), 2U);
    EXPECT_EQ(cell.samples[0].wall_ns, 12.5);
    EXPECT_EQ(cell.samples[0].placement, "0;1");
    EXPECT_EQ(cell.failure()->message, "@odd, \"text\"");
    EXPECT_THAT(cell.counter("steals"), ElementsAre(4));
    EXPECT_THAT(cell.counters.at("counter.size"), ElementsAre(testing::IsNan(), -1.5));
}

TEST_F(Results, KeepsWhetherASampleWasVerifiedAndDisturbed) {
    forkwise::Run run = plan();
    RunWriter writer(FolderLock::for_new_run(scratch.path() / "busy"), run);
    Sweep &sweep = run.sweeps[0];
    writer.record(sweep, sweep.cells[0],
                  {Phase::screen, 1, Status::ok, 9, 9, 1, 1, "0", "", false, 4.5, true, 2},
                  {{"verified", 7}});
    const Cell cell = load_run(run.folder).sweeps.at(0).cells.at(0);
    EXPECT_TRUE(cell.unverified());
    EXPECT_TRUE(cell.disturbed());
    EXPECT_EQ(cell.samples.at(0).waited_ns, 4.5);
    EXPECT_EQ(cell.samples.at(0).retakes, 2);
    EXPECT_THAT(cell.counter("counter.verified"), ElementsAre(7));
}

TEST_F(Results, RefusesATimeThatNothingTakes) {
    for (const char *time : {"1e308", "1e-308"})
        EXPECT_REFUSED(times_in(header + key + "1," + time + "\n"), "not a possible time");
}

TEST(Machines, ThatDoNotNameTheirProcessorAreAlikeOnlyOnOneHost) {
    const Machine one = {"unknown", 8, {}, {}, "a"}, other = {"unknown", 8, {}, {}, "b"};
    const Machine nameless = {"unknown", 8, {}, {}};
    EXPECT_TRUE(one.same_kind_as(one));
    EXPECT_FALSE(one.same_kind_as(other));
    EXPECT_FALSE(nameless.same_kind_as(nameless));
}

TEST(Machines, OfOneNameDifferByGeneration) {
    auto epyc = [](const char *id, const char *host) {
        return Machine{"AMD EPYC", 8, {{"cpu_id", id}}, {}, host};
    };
    EXPECT_TRUE(epyc("25", "a").same_kind_as(epyc("25", "b")));
    EXPECT_FALSE(epyc("25", "a").same_kind_as(epyc("26", "b")));
}

TEST(Csv, NoTextBecomesAFormula) {
    const Strings fields = {"=1+1", "-2.5", "-a", "'=x", "it's"};
    EXPECT_EQ(csv_row(fields), "'=1+1,-2.5,'-a,''=x,it's\n");
    Strings read;
    read_csv(csv_row(fields), ',', [&](const auto &row, std::size_t) { read = row; });
    EXPECT_EQ(read, fields);
}

TEST_F(Results, ReadsWhatASpreadsheetSaves) {
    EXPECT_THAT(
        times_in("\xEF\xBB\xBFsep=;\r\nMy samples\r\n"
                 "Wall_ns;Round;Status;Pin;Threads;Scheduler;Threshold;Size;Workload;Notes\r\n"
                 "2,5E+03;2;OK;Compact;2;STEAL;2,0;1,00E+06;Sum;odd\r\n;;;;;;;;;\r\n\r\n"
                 "\"1234,5\";1;ok;compact;2;steal;2;1000000;sum;"),
        ElementsAre(1234.5, 2500));
}

TEST_F(Results, ReadsThousandsSeparatorsThatCanBeNothingElse) {
    for (const char *size : {"\"1,000,000\"", "1 000 000", "1'000'000"})
        EXPECT_THAT(times_in(header + "sum," + size + ",2,steal,2,compact,ok,1,\"1,234.5\"\n"),
                    ElementsAre(1234.5));
    EXPECT_THAT(times_in(header + "sum,1.000.000,2,steal,2,compact,ok,1,\"1.234,5\"\n"),
                ElementsAre(1234.5));
}

TEST_F(Results, WarnsOfACellThatThePlanLacks) {
    write_file(folder / "samples.csv", header + "sum,1.23E+06,2,steal,2,compact,ok,1,5\n");
    EXPECT_THAT(load_run(folder).machine.warnings, ElementsAre(testing::HasSubstr("size=1230000")));
}

TEST_F(Results, RefusesWhatIsAmbiguousWithItsLine) {
    EXPECT_REFUSED(times_in(header + key + "1,\"1,234\"\n"),
                   "samples.csv: line 2: '1,234' is ambiguous");
    EXPECT_REFUSED(times_in(header + key + "1,1.234\n" + key + "2,\"1,5\"\n"),
                   "line 3: '1,5' is ambiguous");
    EXPECT_REFUSED(times_in(header + "sum,1.000,2,steal,2,compact,ok,1,5\n"),
                   "line 2: '1.000' is ambiguous");
    EXPECT_REFUSED(times_in(header + key + "1,\n"), "line 2: wall_ns is ''");
    EXPECT_REFUSED(times_in(header + key + "1,1,234\n"), "line 2: the row has more fields");
    EXPECT_REFUSED(times_in(header + key + "1,5\n" + key + "1,6\n"), "is already on line 2");
    EXPECT_REFUSED(times_in(header + key + "1,\"5\n" + key + "2,6\n"), "quote");
    EXPECT_REFUSED(times_in("workload,size,threads\n"),
                   "line 1: the column 'threshold' is missing");
    EXPECT_REFUSED(times_in(""), "no header row");
}

TEST_F(Results, DropsOnlyATornLastRow) {
    EXPECT_THAT(times_in(header + key + "1,5\nsum,10000"), ElementsAre(5));
    EXPECT_THAT(times_in(header + key + "1,5\n" + key + "2,6"), ElementsAre(5, 6));
}

TEST_F(Results, MergesShardsOfOneMachineAndNothingElse) {
    auto shard = [&](int index, const std::string &workload, const std::string &cpu) {
        forkwise::Run run = plan(workload);
        run.shard_count = 3;
        run.shards = {index};
        run.machine.cpu_model = cpu;
        return save(run, workload);
    };
    const auto runs = load_runs({shard(1, "b", "Alpha"), shard(2, "c", "Beta"),
                                 shard(3, "a", "Alpha"), folder, save(plan(), "again")});
    ASSERT_EQ(runs.size(), 4U);
    EXPECT_THAT(runs[0].shards, ElementsAre(1, 3));
    EXPECT_THAT(runs[0].missing_shards(), ElementsAre(2));
    EXPECT_NE(runs[0].sweeps.at(0).find(plan("a").sweeps[0].cells[0].key), nullptr);
    EXPECT_REFUSED(load_runs({folder, folder / "."}), "given twice");
}

TEST_F(Results, AFolderIsNeitherSharedNorOverwritten) {
    EXPECT_REFUSED(FolderLock::for_new_run(folder), "never overwritten");
    const FolderLock held(folder);
    EXPECT_REFUSED(FolderLock{folder}, "another forkwise run");
}

TEST_F(Results, ABrokenPlanFileIsNamed) {
    write_file(folder / "run.json", "{\"format\": 99}");
    EXPECT_REFUSED(load_run(folder), "run.json: it has format 99");
    write_file(folder / "run.json", "{\"format\": 1");
    EXPECT_REFUSED(load_run(folder), "run.json: parse error at line 1");
}

} // namespace
} // namespace forkwise

#include "input_errors.hpp"
#include "plan/expand.hpp"
#include "plan/experiment.hpp"

#include <set>

namespace forkwise {
namespace {

using testing::ElementsAre;
using Integers = std::vector<std::int64_t>;

TEST(Values, ReadsNumbersAsPeopleWriteThem) {
    const std::map<std::string, std::int64_t> cases = {{"1e6", 1'000'000},
                                                       {"1E+06", 1'000'000},
                                                       {"1_000_000", 1'000'000},
                                                       {"1M", 1'000'000},
                                                       {"64k", 64'000},
                                                       {" 64 K ", 64'000},
                                                       {"64Ki", 65'536},
                                                       {"1.1k", 1100},
                                                       {"2.5e3", 2500},
                                                       {"CORES", 6},
                                                       {"1e6 * cores", 6'000'000},
                                                       {"27+log2cores", 29},
                                                       {"0", 0},
                                                       {"-3", -3},
                                                       {"1e15", 1'000'000'000'000'000}};
    for (const auto &[text, value] : cases) EXPECT_EQ(parse_integer(text, {6}), value) << text;
}

TEST(Values, CountsCoresSiblingsAndSockets) {
    Machine machine;
    machine.usable_cpus = 192;
    machine.facts = {{"cores", "96"}, {"packages", "2"}};
    EXPECT_EQ(parse_integers("cores, physical, socket, physical/5, 2*socket - 1", machine.cpus()),
              (Integers{192, 96, 48, 19, 95}));
    machine.usable_cpus = 1; // A quota.
    EXPECT_EQ(parse_integers("physical, socket, physical/4, cores-1, 2..physical", machine.cpus()),
              Integers{1});
    for (const char *text : {"cores/0", "8/2", "3-1", "cores-"})
        EXPECT_REFUSED(parse_integer(text, {}), "is not a whole number") << text;
}

TEST(Values, RefusesWhatIsNoWholeNumber) {
    for (const char *text :
         {"", "1.5", "abc", "1e", "nan", "inf", "0x10", "1 2", "--1", "1+", "1e-1", "1e999"})
        EXPECT_REFUSED(parse_integer(text, {1}), "is not a whole number") << text;
    EXPECT_REFUSED(parse_integer("1e16", {1}), "limit of 1e15");
    EXPECT_REFUSED(parse_integers("1,000,000", {1}), "thousands separator");
    EXPECT_REFUSED(parse_integers("10.000", {1}), "thousands separator");
}

TEST(Values, ExpandsListsAndRanges) {
    EXPECT_EQ(parse_integers("4, 1..3,2,", {1}), (Integers{4, 1, 2, 3}));
    EXPECT_EQ(parse_integers("10..35:10", {1}), (Integers{10, 20, 30}));
    EXPECT_EQ(parse_integers("1..cores:x2", {12}), (Integers{1, 2, 4, 8, 12}));
    EXPECT_EQ(parse_integers("1..cores:x2", {1}), (Integers{1}));
    EXPECT_EQ(parse_integers("2..cores", {1}), (Integers{1}));
    EXPECT_REFUSED(parse_integers("8..1", {1}), "backwards");
    EXPECT_REFUSED(parse_integers("0..8:x2", {1}), "never advances");
    EXPECT_REFUSED(parse_integers("1..1e15", {1}), "limit of 10000 values");
    EXPECT_REFUSED(parse_integers(" , ", {1}), "empty");
}

TEST(Values, ReadsTimesAndShards) {
    EXPECT_EQ(parse_seconds("1.5 min"), 90);
    EXPECT_EQ(parse_seconds("250ms"), 0.25);
    EXPECT_REFUSED(parse_seconds("0"), "not a time");
    EXPECT_EQ(parse_shard("2/8").index, 2);
    EXPECT_REFUSED(parse_shard("0/8"), "from 1 to N");
}

class Plan : public testing::Test {
protected:
    Plan() {
        Workload sum, fib, flat;
        sum.name = "sum", sum.size = {1000, 1}, sum.threshold = {10, 1};
        sum.parameters = {{"input", "", "random", {"random", "sorted"}, {}}};
        fib.name = "fib", fib.size = {27, 0, 90};
        flat.name = "flat", flat.size = {50}, flat.info.threshold_unit = "ns";
        sum.info.threshold_unit = "elements";
        fib.parameters = {{"note", "", "", {}, {}, Parameter::Kind::text}};
        catalog = {{sum, fib, flat},
                   {{"idle_us", "", "0", {}, {}}},
                   {"steal", "fifo", "serial", "serial-recursive"},
                   {"tbb"}};
    }

    Settings read(const std::string &toml, const Flags &flags = {}) {
        write_file(folder.path() / "plan.toml", toml);
        Settings defaults;
        defaults.cpus = {4, 4, 4};
        return read_settings(defaults, folder.path() / "plan.toml", flags);
    }

    Strings cells(const Settings &experiment) const {
        Strings names;
        for (const Sweep &sweep : expand(experiment, catalog))
            for (const Cell &cell : sweep.cells) names.push_back(to_string(cell.key));
        return names;
    }
    Strings cells(const std::string &toml) { return cells(read(toml)); }

    ScratchFolder folder;
    Catalog catalog;
};

TEST_F(Plan, SerialCellsDropTheAxesThatMeanNothingToThem) {
    EXPECT_THAT(cells("workloads = 'sum'\nthresholds = [2, 4]\nthreads = 2\n"
                      "schedulers = 'serial, serial-recursive, steal'"),
                ElementsAre("sum size=1000 serial threads=1",
                            "sum size=1000 threshold=2 serial-recursive threads=1",
                            "sum size=1000 threshold=2 steal threads=2",
                            "sum size=1000 threshold=4 serial-recursive threads=1",
                            "sum size=1000 threshold=4 steal threads=2"));
}

TEST_F(Plan, SerialKeepsAThresholdThatIsTheWork) {
    const Sweep sweep = expand(read("workloads = 'flat'\nthresholds = [0, 500]"), catalog)[0];
    for (const Cell &cell : sweep.cells)
        EXPECT_EQ(sweep.serial_for(cell.key)->key.threshold, cell.key.threshold);
}

TEST_F(Plan, ParametersReachOnlyTheWorkloadsThatDeclareThem) {
    EXPECT_THAT(cells("workloads = ['sum', 'fib']\nschedulers = 'serial'\nparams = {Input = "
                      "'SORTED', idle_us = '5k'}"),
                ElementsAre("fib size=27 idle_us=5000 serial threads=1",
                            "sum size=1000 idle_us=5000 input=sorted serial threads=1"));
}

TEST_F(Plan, AParameterForAllSweepsNeedsToSuitOnlyOne) {
    EXPECT_THAT(
        cells("schedulers = 'serial'\nparams.input = 'sorted'\n[[sweep]]\nworkloads = "
              "'fib'\n[[sweep]]\nworkloads = 'sum'"),
        ElementsAre("fib size=27 serial threads=1", "sum size=1000 input=sorted serial threads=1"));
}

TEST_F(Plan, AControlRepeatsOneScheduler) {
    EXPECT_THAT(
        cells(
            "workloads = 'fib'\nschedulers = 'fifo, steal'\nthreads = 'cores'\ncontrol = 'steal'"),
        ElementsAre("fib size=27 fifo threads=4", "fib size=27 steal threads=4",
                    "fib size=27 steal threads=4 (control)"));
}

TEST_F(Plan, AControlIsNeverDroppedUnseen) {
    const std::string toml = "workloads = 'fib'\nschedulers = 'steal'\nthreads = 1\ncontrol = ";
    EXPECT_REFUSED(cells(toml + "'tbb'"), "line 4: control: tbb is not among the schedulers");
    EXPECT_THAT(cells(read(toml + "'steal'", {{"--schedulers", {"serial, tbb"}}})),
                testing::Contains("fib size=27 tbb threads=1 (control)"));
}

TEST_F(Plan, TheValueDefaultLeavesAParameterAlone) {
    EXPECT_THAT(
        cells("workloads = 'fib'\nschedulers = 'serial'\nparams.idle_us = ['Default', 5]"),
        ElementsAre("fib size=27 serial threads=1", "fib size=27 idle_us=5 serial threads=1"));
}

TEST_F(Plan, TextMayHoldAComma) {
    for (const char *values : {"['a,b', 'c']", R"('a\,b, c')"})
        EXPECT_THAT(
            cells("workloads = 'fib'\nschedulers = 'serial'\nparams.note = " + std::string(values)),
            ElementsAre("fib size=27 note=a,b serial threads=1",
                        "fib size=27 note=c serial threads=1"));
}

TEST_F(Plan, AFileFromWindowsGivesTheSamePlan) {
    EXPECT_EQ(cells("\xEF\xBB\xBF[[Sweep]]\r\n\r\nWorkloads = 'SUM'\r\nsizes = [1e6]\r\n"),
              cells("[[sweep]]\nworkloads = 'sum'\nsizes = 1000000\n"));
}

TEST_F(Plan, MistakesNameTheFileTheLineAndTheCause) {
    EXPECT_REFUSED(cells("workloads = 'sum'\ntreshold = 2"),
                   "plan.toml: line 2: unknown key 'treshold' (did you mean 'thresholds'?)");
    EXPECT_REFUSED(cells("\nworkloads = sum"), "plan.toml: line 2: ");
    EXPECT_REFUSED(cells("workloads = 'fib'\n\nsizes = 91"),
                   "line 3: sizes for fib: 91 is above the limit of 90");
    EXPECT_REFUSED(cells("workloads = 'fib'\nparams.input = 'sorted'"),
                   "line 2: params 'input': unknown parameter");
    EXPECT_REFUSED(cells("workloads = 'fib'\nthreads = 0"), "0 is below the minimum of 1");
    EXPECT_REFUSED(cells("workloads = 'fib'\nsizes = 1\nSizes = 2"), "sizes is set twice");
    EXPECT_REFUSED(cells("rounds = 3"), "no workloads; choose from sum, fib, flat");
    EXPECT_REFUSED(cells("[[sweep]]\nname = 'a'\n[[sweep]]\nname = 'A'"),
                   "another sweep is called");
}

TEST_F(Plan, RefusesPlansPastTheLimits) {
    EXPECT_REFUSED(cells("workloads = 'sum'\nsizes = '1..9999'\nthresholds = '1..9999'"),
                   "limit of 100000 cells");
    EXPECT_REFUSED(cells("workloads = 'sum'\nsizes = '1..99'\nrounds = 1e6"),
                   "limit of 10000000 samples");
}

TEST_F(Plan, FlagsOverrideSweepsWhichOverrideTheFile) {
    const std::string toml = "schedulers = 'serial'\nsizes = 5\n[[sweep]]\nworkloads = "
                             "'sum'\n[[sweep]]\nworkloads = 'fib'\nsizes = 6";
    EXPECT_THAT(cells(toml),
                ElementsAre("sum size=5 serial threads=1", "fib size=6 serial threads=1"));
    EXPECT_THAT(cells(read(toml, {{"--workload", {"FIB"}}, {"--sizes", {"7"}}})),
                ElementsAre("fib size=7 serial threads=1"));
}

TEST_F(Plan, RefusesSettingsThatWouldDoNothing) {
    for (const char *flag : {"--cflags", "--libs", "--source"})
        EXPECT_REFUSED(read("workloads = 'sum'", {{flag, {"x"}}}),
                       std::string(flag) + " only applies");
    EXPECT_REFUSED(read("workloads = 'sum'\ncflags = '-O0'"), "only applies to a workload in a C");
    EXPECT_NO_THROW(read("workloads = 'sum, a.c'\ncflags = '-O0'", {{"--workload", {"sum"}}}));
    EXPECT_REFUSED(cells(read("workloads = 'fib'", {{"--thresholds", {"4"}}})),
                   "--thresholds: none of the workloads has a threshold");
    EXPECT_NO_THROW(cells("workloads = 'fib, sum'\nthresholds = 4"));
}

TEST_F(Plan, RefusesADeeplyDottedKeyButNoOtherDots) {
    std::string bare, quoted;
    for (int part = 0; part < 50'000; ++part) bare += "a.", quoted += "'#,='.";
    for (const std::string &line : {bare + "a = 1", "[" + bare + "a]", "x = {" + quoted + "a = 1}"})
        EXPECT_REFUSED(read("title = \"\"\"a \\\" \"b\"\"\"\"\n" + line),
                       "line 2: a key has more than");
    EXPECT_EQ(read("workloads = 'sum' # " + bare + "\ntitle = \"\\\"" + bare + "\"").title,
              '"' + bare);
}

TEST_F(Plan, ShardsSplitTheCellsButNoComparison) {
    const std::vector<Sweep> whole =
        expand(read("workloads = 'sum, fib'\nsizes = '1..5'\ncontrol = 'steal'"), catalog);
    std::set<CellKey> seen;
    for (int index = 1; index <= 3; ++index) {
        std::vector<Sweep> part = whole;
        keep_shard(part, {index, 3});
        for (const Cell &cell : part.at(0).cells) {
            EXPECT_TRUE(seen.insert(cell.key).second);
            for (const Cell &other : whole[0].cells)
                EXPECT_TRUE(!same_job(cell.key, other.key) || part[0].find(other.key));
        }
    }
    EXPECT_EQ(seen.size(), whole[0].cells.size());
}

} // namespace
} // namespace forkwise

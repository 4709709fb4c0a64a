#include "runner/placement.hpp"

#include <gmock/gmock.h>
#include <hwloc.h>

#include <thread>

namespace forkwise::runner {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap bitmap(const char *list) {
    Bitmap set(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    hwloc_bitmap_list_sscanf(set.get(), list);
    return set;
}

Topology synthetic(const char *description, const char *allowed = nullptr) {
    hwloc_topology_t raw = nullptr;
    hwloc_topology_init(&raw);
    EXPECT_EQ(hwloc_topology_set_synthetic(raw, description), 0); // or it loads the real machine
    hwloc_topology_load(raw);
    if (allowed != nullptr) hwloc_topology_restrict(raw, bitmap(allowed).get(), 0);
    return Topology(raw);
}

TEST(Order, CompactFillsASocketAndSpreadAlternates) {
    Topology machine = synthetic("package:2 core:3 pu:1");
    EXPECT_THAT(machine.cpus(Pinning::compact), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(machine.cpus(Pinning::spread), ElementsAre(0, 3, 1, 4, 2, 5));
}

TEST(Order, SpreadAlternatesCachesWithinASocket) {
    EXPECT_THAT(synthetic("package:2 l3:2 core:2 pu:1").cpus(Pinning::spread),
                ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
}

TEST(Order, EveryCoreComesBeforeAnySibling) {
    Topology machine = synthetic("package:2 core:2 pu:2");
    EXPECT_THAT(machine.cpus(Pinning::compact), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
    EXPECT_THAT(machine.cpus(Pinning::spread), ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
}

TEST(Order, UsesTheKernelsNumbers) {
    EXPECT_THAT(synthetic("package:1 core:2 pu:2(indexes=0,2,1,3)").cpus(Pinning::compact),
                ElementsAre(0, 1, 2, 3));
}

TEST(Order, StaysWithinTheGivenCpusWhereALoneSiblingIsACore) {
    EXPECT_THAT(synthetic("package:1 core:4 pu:2", "2-3,5").cpus(Pinning::compact),
                ElementsAre(2, 5, 3));
}

TEST(Order, OnAHybridFastCoresLeadAndTheirSiblingsComeLast) {
    Topology machine = synthetic("package:1 core:4 pu:2", "0,2,4-7");
    ASSERT_EQ(hwloc_cpukinds_register(machine.get(), bitmap("0,2").get(), 0, 0, nullptr, 0), 0);
    ASSERT_EQ(hwloc_cpukinds_register(machine.get(), bitmap("4-7").get(), 1, 0, nullptr, 0), 0);
    EXPECT_THAT(machine.cpus(Pinning::compact), ElementsAre(4, 6, 0, 2, 5, 7));
}

TEST(Order, NeedsNoCoreObjects) {
    EXPECT_THAT(synthetic("package:2 pu:2").cpus(Pinning::spread), ElementsAre(0, 2, 1, 3));
}

TEST(Distance, GrowsFromSiblingToCacheToSocketToMachine) {
    Topology machine = synthetic("package:2 l3:2 core:2 pu:2");
    std::vector<unsigned> distances;
    for (unsigned other : {0, 1, 2, 4, 8}) distances.push_back(machine.distance(0, other));
    EXPECT_THAT(distances, ElementsAre(0, 1, 2, 3, 4));
}

TEST(Placement, GivesSeatsACpuEachAndOutsidersTheRest) {
    Placement placement(synthetic("package:2 core:2 pu:1"), Pinning::spread, 3, 4);
    EXPECT_THAT(placement.cpus_of_seat(1), ElementsAre(2));
    EXPECT_THAT(placement.cpus_of_seat(3), testing::SizeIs(4)); // a spare
    EXPECT_THAT(placement.cpus_outside(), ElementsAre(3));
    EXPECT_THAT(placement.distances(), ElementsAre(0, 3, 2, 3, 0, 3, 2, 3, 0));
}

TEST(Placement, PinsNothingWhenToldNotToOrOversubscribed) {
    for (auto [pinning, threads, usable] : {std::tuple{Pinning::none, 2U, 2U},
                                            {Pinning::compact, 3U, 2U},
                                            {Pinning::compact, 2U, 1U}}) {
        Placement placement(synthetic("core:2 pu:1"), pinning, threads, usable);
        EXPECT_THAT(placement.cpus_of_seat(1), ElementsAre(0, 1));
        EXPECT_THAT(placement.distances(), IsEmpty());
    }
}

TEST(Placement, RecordsWhatTheKernelSaysAndNotWhatWasAsked) {
    unsigned last = Topology::of_this_process().cpus(Pinning::compact).back();
    Placement pretended(synthetic("core:2 pu:1(indexes=9000,9001)"), Pinning::compact, 2, 2);
    std::thread([&] {
        Topology::of_this_process().bind({last});
        pretended.take_seat(1);
    }).join();
    EXPECT_EQ(pretended.read_back(), "-;" + std::to_string(last));
}

} // namespace
} // namespace forkwise::runner

#include "stats/format.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace forkwise::stats {
namespace {

TEST(Format, KeepsThreeDigitsAcrossRounding) {
    EXPECT_EQ(format_number(0.012345), "0.0123");
    EXPECT_EQ(format_number(9.996), "10.0");
    EXPECT_EQ(format_number(1234567), "1,230,000");
    EXPECT_EQ(format_time(999.4), "999 ns");
    EXPECT_EQ(format_time(999.6), "1.00 µs");
    EXPECT_EQ(format_time(2.5e12), "2,500 s");
}

TEST(Format, NeverPassesOffTheUnknownAsANumber) {
    EXPECT_EQ(format_time(NAN), "–");
    EXPECT_EQ(format_ratio(estimate_ratio({}, {})), "–");
    EXPECT_EQ(format_ratio(exactly(2)), "2.00x (too few rounds)");
    EXPECT_EQ(format_ratio({2, 1.5, 12, 6}), "2.00x (1.50 to 12.0)");
}

} // namespace
} // namespace forkwise::stats

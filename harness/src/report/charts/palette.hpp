// One colour, one point shape and one place in the order for each scheduler, in every chart and
// table.
#pragma once

#include <string>
#include <vector>

namespace forkwise::report {

struct Pen {
    int colour; ///< 0xRRGGBB.
    int shape;  ///< A filled point type of gnuplot's.
};

/// A pen for each name. Names that the palette does not know take spare pens in turn.
std::vector<Pen> pens_for(const std::vector<std::string> &names);

/// Serial code, then the library's schedulers, then the peers, then other names alphabetically.
struct SchedulerOrder {
    bool operator()(const std::string &left, const std::string &right) const;
};

} // namespace forkwise::report

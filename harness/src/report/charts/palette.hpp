// One colour and one point shape for each scheduler, in every chart.
#pragma once

#include "support/collections.hpp"

namespace forkwise::report {

struct Pen {
    int colour; ///< 0xRRGGBB.
    int shape;  ///< A filled point type of gnuplot's.
};

/// A pen for each name. Names that the palette does not know take spare pens in turn.
std::vector<Pen> pens_for(const Strings &names);

/// The colour, made light enough to be seen on a dark page.
int on_dark(int colour);

} // namespace forkwise::report

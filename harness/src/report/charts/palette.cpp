#include "report/charts/palette.hpp"

#include "results/schedulers.hpp"

#include <map>

namespace forkwise::report {
namespace {

enum Shape { square = 5, circle = 7, triangle = 9, wedge = 11, diamond = 13, pentagon = 15 };

// The colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
// Neighbouring colours also differ in shape.
const std::map<std::string, Pen> known = {
    {"serial", {0x777777, pentagon}},
    {"serial-recursive", {0xaaaaaa, wedge}},
    {"tbb", {0xe69f00, wedge}},
    {"tbb-invoke", {0x997700, triangle}},
    {"tbb-static", {0xe69f00, square}},
    {"tbb-affinity", {0xe69f00, diamond}},
    {"libgomp", {0xcc79a7, pentagon}},
    {"libgomp-dynamic", {0xcc79a7, triangle}},
    {"libgomp-guided", {0xcc79a7, diamond}},
    {"libomp", {0x332288, square}},
    {"libomp-dynamic", {0x332288, triangle}},
    {"libomp-guided", {0x332288, diamond}},
    {"pthreadpool", {0x117733, circle}},
    {"pthreadpool-dynamic", {0x117733, triangle}},
    {"gthreadpool", {0x44aa99, pentagon}},
    {"java-forkjoin", {0x882255, circle}},
    {"java-async", {0xaa4499, diamond}},
    {"java-executor", {0x999933, square}},
};
/// For the library's schedulers, in their order.
constexpr Pen library[] = {{0xd55e00, square},  {0x0072b2, circle},   {0x56b4e9, triangle},
                           {0x009e73, diamond}, {0x8c6bd1, pentagon}, {0x7a5230, circle},
                           {0x6b8e23, triangle}};
constexpr Pen spare[] = {
    {0x000000, diamond}, {0xee3377, triangle}, {0x117733, square}, {0x663333, wedge}};

} // namespace

std::vector<Pen> pens_for(const Strings &names) {
    std::vector<Pen> pens;
    std::size_t spares_used = 0;
    for (const std::string &name : names) {
        const std::size_t own = library_rank(name);
        pens.push_back(own < library_schedulers().size() ? library[own % std::size(library)]
                       : known.contains(name)            ? known.at(name)
                                                         : spare[spares_used++ % std::size(spare)]);
    }
    return pens;
}

int on_dark(int colour) {
    constexpr double least_luma = 140;
    const double red = colour >> 16, green = colour >> 8 & 0xff, blue = colour & 0xff;
    const double luma = 0.3 * red + 0.59 * green + 0.11 * blue;
    if (luma >= least_luma) return colour;
    if (colour == 0) return 0xffffff;
    // It is first made as bright as its hue allows, since white would make it like its neighbours.
    const double gain = std::min(least_luma / luma, 255 / std::max({red, green, blue}));
    const double white = std::max(0.0, (least_luma - gain * luma) / (255 - gain * luma));
    const auto lit = [&](double part) { return int(gain * part * (1 - white) + 255 * white); };
    return lit(red) << 16 | lit(green) << 8 | lit(blue);
}

} // namespace forkwise::report

#include "driver/progress.hpp"

#include "support/text.hpp"

#include <format>
#include <print>
#include <sys/ioctl.h>
#include <unistd.h>

namespace forkwise {
namespace {

constexpr double bar_interval_s = 0.1, log_interval_s = 10;
constexpr std::size_t bar_width = 24;

/// A line that wraps cannot be redrawn in place.
std::size_t terminal_width() {
    winsize size = {};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

} // namespace

Progress::Progress(std::string stage)
    : stage_(std::move(stage)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    erase_bar();
}

void Progress::show(const State &state) {
    if (state.spent_s < next_update_s_) return;
    next_update_s_ = state.spent_s + (on_terminal_ ? bar_interval_s : log_interval_s);
    const double done = state.spent_s / std::max(state.spent_s + state.left_s, 1e-9);
    const std::string text = std::format("round {} of {}, {:.0f}%, about {} left", state.round,
                                         state.rounds, 100 * done, format_seconds(state.left_s));
    if (!on_terminal_) return note(stage_ + ": " + text);

    const std::string filled(std::size_t(done * bar_width), '#');
    const std::string line = std::format("{} [{:<{}}] {}", stage_, filled, bar_width, text);
    std::print(stderr, "\r{}\033[K", line.substr(0, terminal_width() - 1));
    bar_shown_ = true;
}

void Progress::note(const std::string &line) {
    erase_bar();
    std::println(stderr, "{}", line);
}

void Progress::erase_bar() {
    if (bar_shown_) std::fputs("\r\033[K", stderr);
    bar_shown_ = false;
}

} // namespace forkwise

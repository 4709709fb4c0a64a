#include "cell/parameters.hpp"

#include "cell/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <sstream>

namespace forkwise::cell {
namespace {

template <typename Number>
Number number_in(const fw_parameter &parameter, const std::string &text, const char *wanted) {
    Number value = 0;
    const char *end = text.data() + text.size();
    auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value))
        throw unsupported(fmt::format("{} must be {}, not '{}'", parameter.name, wanted, text));
    return value;
}

fw_parameter integer(const char *name, const char *summary, fw_integers range) {
    return {name, summary, nullptr, range, FW_INTEGER, nullptr};
}

fw_parameter word(const char *name, const char *summary, const char *choices) {
    return {name, summary, choices, {}, FW_INTEGER, nullptr};
}

} // namespace

const std::vector<fw_parameter> &common_parameters() {
    static const std::vector<fw_parameter> all = {
        integer("idle_us", "microseconds of sleep before each run, so that the pool goes idle",
                {0, 0, 10000000}),
        word("membarrier", "whether thieves may use the membarrier system call", "on,off"),
        word("queue", "an executor's queue of submissions", "linked,array,priority,synchronous"),
        integer("capacity", "how many submissions that queue holds; 0 for its default",
                {0, 0, INT32_MAX}),
        word("policy", "what an executor does when its queue is full", "abort,caller-runs,block"),
        word("waiting", "a worker that waits for a future helps, or blocks as in Java",
             "help,block"),
        word("victims", "the order in which an idle worker tries the others", "random,nearest"),
        integer("steal_batch", "the most that one steal reserves of many forks", {8, 1, 128}),
        integer("spin_us", "microseconds that an idle worker spins before it sleeps",
                {50, 0, 1000000}),
        integer("wake_fanout", "how many sleepers a worker wakes when it finds work", {4, 1, 64}),
        word("join_helps", "whose forks a join runs while it waits", "descendants,thief,nobody"),
    };
    return all;
}

std::vector<fw_parameter> own_parameters(const fw_workload &workload) {
    const fw_parameter *first = workload.parameters;
    return {first, std::find_if(first, first + FW_MAX_PARAMETERS,
                                [](const fw_parameter &each) { return each.name == nullptr; })};
}

std::vector<std::string> choices_of(const fw_parameter &parameter) {
    std::vector<std::string> choices;
    std::istringstream list(parameter.choices != nullptr ? parameter.choices : "");
    for (std::string word; std::getline(list >> std::ws, word, ',');)
        choices.push_back(word.substr(0, word.find_last_not_of(' ') + 1));
    return choices;
}

std::string default_text(const fw_parameter &parameter) {
    std::vector<std::string> choices = choices_of(parameter);
    if (!choices.empty()) return choices.front();
    if (parameter.kind == FW_INTEGER) return std::to_string(parameter.integers.usual);
    return is_required(parameter) ? "" : parameter.usual;
}

bool is_required(const fw_parameter &parameter) {
    return parameter.choices == nullptr && parameter.kind != FW_INTEGER &&
           parameter.usual == nullptr;
}

Value parse_parameter(const fw_parameter &parameter, const std::string &text) {
    if (std::vector<std::string> choices = choices_of(parameter); !choices.empty()) {
        auto chosen = std::find(choices.begin(), choices.end(), text);
        if (chosen != choices.end()) return {chosen - choices.begin()};
        throw unsupported(fmt::format("{} cannot be '{}'; choose from: {}", parameter.name, text,
                                      fmt::join(choices, ", ")));
    }
    if (parameter.kind == FW_INTEGER) {
        const int64_t value = within(parameter.integers, parameter.name,
                                     number_in<int64_t>(parameter, text, "an integer"));
        return {value, static_cast<double>(value)};
    }
    if (parameter.kind == FW_REAL) return {0, number_in<double>(parameter, text, "a number")};
    if (std::error_code error; parameter.kind == FW_FILE && !std::filesystem::exists(text, error))
        throw unsupported(fmt::format("{}: there is no file '{}'", parameter.name, text));
    return {};
}

int64_t upper_limit(const fw_integers &range) {
    return range.max == 0 ? INT64_MAX : range.max;
}

int64_t within(const fw_integers &range, const std::string &what, int64_t value) {
    if (value < range.min)
        throw unsupported(fmt::format("{} must be at least {}, not {}", what, range.min, value));
    if (value > upper_limit(range))
        throw unsupported(fmt::format("{} must be at most {}, not {}", what, range.max, value));
    return value;
}

} // namespace forkwise::cell

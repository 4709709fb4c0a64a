#include "cell/parameters.hpp"

#include "cell/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace forkwise::cell {

const std::vector<fw_parameter> &common_parameters() {
    static const std::vector<fw_parameter> all = {
        {"idle_us",
         "microseconds of sleep before each run, so that the pool goes idle",
         nullptr,
         {0, 0, 10000000}},
        {"membarrier", "whether thieves may use the membarrier system call", "on,off", {}},
        {"queue", "an executor's queue of submissions", "linked,array,priority,synchronous", {}},
        {"capacity",
         "how many submissions that queue holds; 0 for its default",
         nullptr,
         {0, 0, INT32_MAX}},
        {"policy", "what an executor does when its queue is full", "abort,caller-runs,block", {}},
        {"waiting",
         "a worker that waits for a future helps, or blocks as in Java",
         "help,block",
         {}},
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
    return choices.empty() ? std::to_string(parameter.integers.usual) : choices.front();
}

int64_t parse_parameter(const fw_parameter &parameter, const std::string &text) {
    if (std::vector<std::string> choices = choices_of(parameter); !choices.empty()) {
        auto chosen = std::find(choices.begin(), choices.end(), text);
        if (chosen != choices.end()) return chosen - choices.begin();
        throw unsupported(fmt::format("{} cannot be '{}'; choose from: {}", parameter.name, text,
                                      fmt::join(choices, ", ")));
    }
    int64_t value = 0;
    const char *end = text.data() + text.size();
    auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end)
        throw unsupported(fmt::format("{} must be an integer, not '{}'", parameter.name, text));
    return within(parameter.integers, parameter.name, value);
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

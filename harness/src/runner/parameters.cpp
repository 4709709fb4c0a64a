#include "runner/parameters.hpp"

#include "runner/request.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

namespace forkwise::runner {
namespace {

template <typename Number>
Number number_in(const fw_parameter &parameter, const std::string &text, const char *wanted) {
    if (const auto value = parse_number<Number>(text)) return *value;
    throw unsupported(std::format("{} must be {}, not '{}'", parameter.name, wanted, text));
}

fw_parameter integer(const char *name, const char *summary, fw_integers range) {
    return {name, summary, nullptr, range, FW_INTEGER, nullptr};
}

fw_parameter word(const char *name, const char *summary, const char *choices) {
    return {name, summary, choices, {}, FW_INTEGER, nullptr};
}

const std::vector<fw_parameter> policies = {
    word("victims", "the order in which an idle worker tries the others", "random,nearest"),
    integer("steal_batch", "the most that one steal reserves of many forks", {0, 1, 128}),
    integer("spin_us", "microseconds that an idle worker spins before it sleeps", {0, 0, 1000000}),
    integer("wake_fanout", "how many sleepers a worker wakes when it finds work", {0, 1, 64}),
    word("join_helps", "whose forks a join runs while it waits", "descendants,thief,nobody"),
};

const std::vector<fw_parameter> others = {
    integer("idle_us", "microseconds of sleep before each run, so that the pool goes idle",
            {0, 0, 10000000}),
    word("membarrier", "whether thieves may use the membarrier system call", "on,off"),
    word("queue", "an executor's queue of submissions", "linked,array,priority,synchronous"),
    integer("capacity", "how many submissions that queue holds; 0 for its default",
            {0, 0, INT32_MAX}),
    word("policy", "what an executor does when its queue is full", "abort,caller-runs,block"),
    word("waiting", "a worker that waits for a future helps, or blocks as in Java", "help,block"),
};

} // namespace

const std::vector<fw_parameter> &common_parameters() {
    static const std::vector<fw_parameter> all = others + policies;
    return all;
}

// By the address of its text, since a workload's own parameter may have the same name.
bool is_policy(const fw_parameter &parameter) {
    return ranges::contains(policies, parameter.summary, &fw_parameter::summary);
}

std::vector<fw_parameter> own_parameters(const fw_workload &workload) {
    const fw_parameter *first = workload.parameters;
    return {first, std::find_if(first, first + FW_MAX_PARAMETERS,
                                [](const fw_parameter &each) { return each.name == nullptr; })};
}

Strings choices_of(const fw_parameter &parameter) {
    return parameter.choices && *parameter.choices ? split(parameter.choices, ',') : Strings();
}

std::string default_text(const fw_parameter &parameter) {
    Strings choices = choices_of(parameter);
    if (!choices.empty()) return choices.front();
    if (parameter.kind == FW_INTEGER) return std::to_string(parameter.integers.usual);
    return is_required(parameter) ? "" : parameter.usual;
}

bool is_required(const fw_parameter &parameter) {
    return parameter.choices == nullptr && parameter.kind != FW_INTEGER &&
           parameter.usual == nullptr;
}

Value parse_parameter(const fw_parameter &parameter, const std::string &text) {
    if (Strings choices = choices_of(parameter); !choices.empty()) {
        auto chosen = ranges::find(choices, text);
        if (chosen != choices.end()) return {chosen - choices.begin()};
        throw unsupported(
            std::format("{} cannot be '{}'; choose from: {}", parameter.name, text, join(choices)));
    }
    if (parameter.kind == FW_INTEGER) {
        const int64_t value = within(parameter.integers, parameter.name,
                                     number_in<int64_t>(parameter, text, "an integer"));
        return {value, double(value)};
    }
    if (parameter.kind == FW_REAL) return {0, number_in<double>(parameter, text, "a number")};
    if (std::error_code error; parameter.kind == FW_FILE && !std::filesystem::exists(text, error))
        throw unsupported(std::format("{}: there is no file '{}'", parameter.name, text));
    return {};
}

int64_t upper_limit(const fw_integers &range) {
    return range.max == 0 ? INT64_MAX : range.max;
}

int64_t within(const fw_integers &range, const std::string &what, int64_t value) {
    if (value < range.min)
        throw unsupported(std::format("{} must be at least {}, not {}", what, range.min, value));
    if (value > upper_limit(range))
        throw unsupported(std::format("{} must be at most {}, not {}", what, range.max, value));
    return value;
}

} // namespace forkwise::runner

#include "runner/trial.hpp"

#include "runner/parameters.hpp"

#include <unistd.h>

#include <cstring>
#include <format>

namespace forkwise::runner {
namespace {

/// Two cache lines, since CPUs fetch them in pairs.
constexpr size_t alignment = 128;

size_t physical_memory() {
    return size_t(sysconf(_SC_PHYS_PAGES)) * size_t(getpagesize());
}

} // namespace

Trial::Trial(const fw_workload &definition, const Request &asked)
    : fw_trial{}, workload(definition), request(asked) {
    if (!(workload.tolerance >= 0 && workload.tolerance < 1))
        throw unsupported("the tolerance is a share of the expected answer, from 0 to below 1");
    read_request();
    try {
        if (const char *problem = workload.setup ? workload.setup(this) : nullptr)
            throw unsupported(problem);
    } catch (const Failure &) {
        teardown();
        throw;
    }
}

Trial::~Trial() {
    teardown();
}

void Trial::teardown() {
    pool = nullptr;
    if (workload.teardown) workload.teardown(this);
}

void Trial::read_request() {
    seed = request.seed;
    threads = request.threads;
    size = within(workload.size, "the size", request.size.value_or(workload.size.usual));
    if (workload.threshold_unit != nullptr)
        threshold = within(workload.threshold, "the threshold",
                           request.threshold.value_or(workload.threshold.usual));

    // The workload's own parameters come first, so one of them hides a common one of its name.
    std::map<std::string, std::string> unread = request.params;
    auto take = [&](const fw_parameter &parameter) {
        const auto given = unread.extract(parameter.name);
        return given && !given.mapped().empty() ? std::optional(given.mapped()) : std::nullopt;
    };
    size_t next = 0;
    for (const fw_parameter &parameter : own_parameters(workload)) {
        const std::optional<std::string> given = take(parameter);
        if (!given && is_required(parameter))
            throw unsupported(std::format("it needs --param {}=VALUE", parameter.name));
        own_texts_[next] = given.value_or(default_text(parameter));
        const Value value = parse_parameter(parameter, own_texts_[next]);
        parameters[next] = value.integer;
        reals[next] = value.real;
        texts[next] = own_texts_[next].c_str();
        next++;
    }
    for (const fw_parameter &parameter : common_parameters()) {
        const std::optional<std::string> given = take(parameter);
        if (!given && is_policy(parameter)) continue;
        texts_[parameter.name] = given.value_or(default_text(parameter));
        numbers_[parameter.name] = parse_parameter(parameter, text(parameter.name)).integer;
    }
    if (!unread.empty())
        throw unsupported(
            std::format("{} has no parameter '{}'", workload.name, unread.begin()->first));
}

void Trial::reset() {
    if (workload.reset) workload.reset(this);
}

void Trial::check() {
    if (const char *problem = workload.check ? workload.check(this) : nullptr) throw wrong(problem);
}

void Trial::report() {
    if (workload.report) workload.report(this);
    if (!is_right()) fail(FW_OK);
}

void Trial::fail(fw_status status) const {
    if (status == FW_OK && answer == expected)
        throw wrong(std::format("the answer is {}, but should be {} with a tolerance of {}",
                                answer_real, expected_real, workload.tolerance));
    if (status == FW_OK)
        throw wrong(std::format("the answer is {}, but should be {}", answer, expected));
    if (status == FW_NULL_ARGUMENT && pool == nullptr && !request.scheduler.starts_with("serial"))
        throw unsupported(
            std::format("it uses a part of forkwise that {} lacks", request.scheduler));
    if (status == FW_NULL_ARGUMENT && pool == nullptr)
        throw unsupported("there is no pool in a serial run; a workload that submits tasks needs "
                          ".style = FW_SUBMITTING");
    const char *word = status == FW_STARVED    ? "starved"
                       : status == FW_REJECTED ? "unsupported"
                                               : "wrong";
    Failure failure(word, fw_strerror(status));
    failure.counters = counters;
    throw failure;
}

void *Trial::allocate(size_t count, size_t item_size) {
    size_t bytes = 0;
    void *memory = nullptr;
    if (__builtin_mul_overflow(count, item_size, &bytes) || bytes > physical_memory() / 2 ||
        (memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment)) == nullptr)
        throw unsupported(
            std::format("not enough memory for {} items of {} bytes", count, item_size));
    allocations_.emplace_back(memory, &std::free);
    return std::memset(memory, 0, bytes); // which also takes the page faults out of the timing
}

} // namespace forkwise::runner

void fw_trial_count(fw_trial *trial, const char *name, double value) {
    static_cast<forkwise::runner::Trial *>(trial)->counters[name] = value;
}

void *fw_trial_alloc(fw_trial *trial, size_t count, size_t size) {
    return static_cast<forkwise::runner::Trial *>(trial)->allocate(count, size);
}

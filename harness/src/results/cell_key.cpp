#include "results/cell_key.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <tuple>

namespace forkwise {
namespace {

const std::vector<std::string> &arm_names() {
    static const std::vector<std::string> names = {"", "base", "head", "control"};
    return names;
}

auto tied(const CellKey &key) {
    return std::tie(key.workload, key.size, key.params, key.threshold, key.pin, key.scheduler,
                    key.threads, key.arm);
}

} // namespace

bool operator==(const CellKey &left, const CellKey &right) {
    return tied(left) == tied(right);
}

bool operator<(const CellKey &left, const CellKey &right) {
    return tied(left) < tied(right);
}

const std::string &to_string(Arm arm) {
    return arm_names()[static_cast<std::size_t>(arm)];
}

Arm parse_arm(std::string_view name) {
    return static_cast<Arm>(choose("arm", name, arm_names()));
}

std::string to_string(const CellKey &key) {
    std::string text = fmt::format("{} size={}", key.workload, key.size);
    if (key.threshold != 0) text += fmt::format(" threshold={}", key.threshold);
    for (const auto &[name, value] : key.params) text += fmt::format(" {}={}", name, value);
    text += fmt::format(" {} threads={}", key.scheduler, key.threads);
    if (key.pin != CellKey().pin) text += " pin=" + key.pin;
    if (key.arm != Arm::none) text += fmt::format(" ({})", to_string(key.arm));
    return text;
}

CellKey serial_reference(CellKey key) {
    key.scheduler = serial_scheduler;
    key.threshold = 0;
    key.threads = 1;
    if (key.arm == Arm::control) key.arm = Arm::none;
    return key;
}

std::vector<std::string> key_columns(const std::vector<std::string> &param_names) {
    std::vector<std::string> columns = {"workload", "size", "threshold", "scheduler",
                                        "threads",  "pin",  "arm"};
    for (const std::string &name : param_names) columns.push_back("param." + name);
    return columns;
}

std::vector<std::string> key_fields(const CellKey &key,
                                    const std::vector<std::string> &param_names) {
    std::vector<std::string> fields = {
        key.workload,      std::to_string(key.size),    std::to_string(key.threshold),
        key.scheduler,     std::to_string(key.threads), key.pin,
        to_string(key.arm)};
    for (const std::string &name : param_names)
        fields.push_back(key.params.count(name) ? key.params.at(name) : "");
    return fields;
}

} // namespace forkwise

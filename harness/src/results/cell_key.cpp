#include "results/cell_key.hpp"

#include "support/text.hpp"

#include <format>
#include <tuple>

namespace forkwise {
namespace {

const Strings arm_names = {"", "base", "head", "control"};

auto tied(const CellKey &key) {
    return std::tie(key.workload, key.size, key.params, key.threshold, key.pin, key.scheduler,
                    key.threads, key.arm);
}

} // namespace

std::strong_ordering CellKey::operator<=>(const CellKey &other) const {
    return tied(*this) <=> tied(other);
}

const std::string &to_string(Arm arm) {
    return arm_names[std::size_t(arm)];
}

Arm parse_arm(std::string_view name) {
    return static_cast<Arm>(choose("arm", name, arm_names));
}

std::string to_string(const CellKey &key) {
    std::string text = std::format("{} size={}", key.workload, key.size);
    if (key.threshold != 0) text += std::format(" threshold={}", key.threshold);
    for (const auto &[name, value] : key.params) text += std::format(" {}={}", name, value);
    text += std::format(" {} threads={}", key.scheduler, key.threads);
    if (key.pin != CellKey().pin) text += " pin=" + key.pin;
    if (key.arm != Arm::none) text += std::format(" ({})", to_string(key.arm));
    return text;
}

CellKey serial_reference(CellKey key) {
    key.scheduler = serial_scheduler;
    key.threshold = 0;
    key.threads = 1;
    if (key.arm == Arm::control) key.arm = Arm::none;
    return key;
}

Strings key_columns(const Strings &param_names) {
    return Strings{"workload", "size", "threshold", "scheduler", "threads", "pin", "arm"} +
           mapped(param_names, [](const std::string &name) { return "param." + name; });
}

Strings key_fields(const CellKey &key, const Strings &param_names) {
    Strings fields = {key.workload,      std::to_string(key.size),    std::to_string(key.threshold),
                      key.scheduler,     std::to_string(key.threads), key.pin,
                      to_string(key.arm)};
    for (const std::string &name : param_names) fields.push_back(value_or(key.params, name));
    return fields;
}

} // namespace forkwise

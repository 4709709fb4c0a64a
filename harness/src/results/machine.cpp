#include "results/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace forkwise {
namespace {

std::string fact(const Machine &machine, const std::string &name) {
    const auto found = machine.facts.find(name);
    return found == machine.facts.end() ? "" : found->second;
}

int count_in(const std::string &text) {
    int count = 0;
    std::from_chars(text.data(), text.data() + text.size(), count);
    return std::max(count, 0);
}

} // namespace

int Machine::physical_cores() const {
    return count_in(fact(*this, "cores"));
}

int Machine::sockets() const {
    return count_in(fact(*this, "packages"));
}

std::string Machine::difference_from(const Machine &other) const {
    if (cpu_model != other.cpu_model || usable_cpus != other.usable_cpus)
        return fmt::format("{} CPUs of {}, not {} of {}", usable_cpus, cpu_model, other.usable_cpus,
                           other.cpu_model);
    // A hypervisor gives several generations one name, such as "AMD EPYC".
    for (const char *name : {"cpu_id", "core_kinds", "virtual"})
        if (fact(*this, name) != fact(other, name))
            return fmt::format("{} '{}', not '{}'", name, fact(*this, name), fact(other, name));
    if (cpu_model == "unknown" &&
        (host.empty() || host != other.host || fact(*this, "caches") != fact(other, "caches")))
        return "another host, whose processor has no name";
    for (const Machine *one : {this, &other})
        for (const auto &[name, value] : one->environment)
            if (const auto &theirs = (one == this ? other : *this).environment;
                theirs.count(name) == 0 || theirs.at(name) != value)
                return "another value of " + name;
    return "";
}

} // namespace forkwise

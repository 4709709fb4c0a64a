#include "results/machine.hpp"

#include "support/text.hpp"

#include <format>

namespace forkwise {

int Machine::sockets() const {
    return std::max(1, parse_number<int>(value_or(facts, "packages")).value_or(1));
}

Cpus Machine::cpus() const {
    // A quota limits the usable CPUs, and leaves the topology as it is.
    const int usable = std::max(1, usable_cpus);
    const int cores = std::max(1, parse_number<int>(value_or(facts, "cores")).value_or(usable));
    return {usable, std::min(usable, cores), std::clamp(cores / sockets(), 1, usable)};
}

std::string Machine::difference_from(const Machine &other) const {
    if (cpu_model != other.cpu_model || usable_cpus != other.usable_cpus)
        return std::format("{} CPUs of {}, not {} of {}", usable_cpus, cpu_model, other.usable_cpus,
                           other.cpu_model);
    // A hypervisor gives several generations one name, such as "AMD EPYC".
    for (const char *name : {"cpu_id", "core_kinds", "virtual"})
        if (value_or(facts, name) != value_or(other.facts, name))
            return std::format("{} '{}', not '{}'", name, value_or(facts, name),
                               value_or(other.facts, name));
    if (cpu_model == "unknown" && (host.empty() || host != other.host ||
                                   value_or(facts, "caches") != value_or(other.facts, "caches")))
        return "another host, whose processor has no name";
    for (const Machine *one : {this, &other})
        for (const auto &[name, value] : one->environment)
            if (const auto &theirs = (one == this ? other : *this).environment;
                !theirs.contains(name) || theirs.at(name) != value)
                return "another value of " + name;
    return "";
}

} // namespace forkwise

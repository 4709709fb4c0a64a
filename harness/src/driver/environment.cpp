#include "driver/environment.hpp"

#include "support/text.hpp"

#include <format>
#include <unistd.h>

namespace forkwise {
namespace {

/// Names, or the starts of names.
using Prefixes = std::initializer_list<std::string_view>;

const Prefixes overruling = {"OMP_PROC_BIND",    "OMP_PLACES",    "OMP_NUM_THREADS",
                             "OMP_THREAD_LIMIT", "OMP_DYNAMIC",   "GOMP_CPU_AFFINITY",
                             "KMP_AFFINITY",     "KMP_HW_SUBSET", "KMP_PLACE_THREADS",
                             "HWLOC_",           "BENCHMARK_"};
const Prefixes tuning = {
    "OMP_",          "GOMP_",      "KMP_",           "TBB_",           "MKL_NUM_",
    "OPENBLAS_NUM_", "MALLOC_",    "GLIBC_TUNABLES", "G_SLICE",        "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS", "LD_PRELOAD", "LD_BIND_NOW",    "LD_LIBRARY_PATH"};

bool is_among(const std::string &name, Prefixes prefixes) {
    return ranges::any_of(prefixes,
                          [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::map<std::string, std::string> variables_among(Prefixes prefixes) {
    std::map<std::string, std::string> found;
    for (char **entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::size_t equals = text.find('=');
        const std::string name(text.substr(0, equals));
        if (is_among(name, prefixes)) found[name] = text.substr(equals + 1);
    }
    return found;
}

} // namespace

Environment cell_environment() {
    Environment changes;
    for (const auto &variable : variables_among(overruling)) changes[variable.first] = std::nullopt;
    return changes;
}

void note_environment(Machine &machine) {
    const Strings unset = to_vector(views::keys(variables_among(overruling)));
    Strings passed;
    for (const auto &[name, value] : variables_among(tuning)) {
        if (is_among(name, overruling)) continue;
        machine.environment[name] = value;
        const bool is_everyday = name == "LD_LIBRARY_PATH";
        if (!is_everyday) passed.push_back(name + "=" + in_quotes(value));
    }
    if (!unset.empty())
        machine.warnings.push_back(std::format(
            "Samples are taken without {}, which would overrule the experiment.", join(unset)));
    if (!passed.empty())
        machine.warnings.push_back(
            std::format("Samples are taken with {}, which can change their speed.", join(passed)));
}

} // namespace forkwise

#include "cell/describe.hpp"

#include "cell/parameters.hpp"

#include <link.h>
#include <nlohmann/json.hpp>

#include <array>
#include <cstring>

namespace forkwise::cell {
namespace {

using nlohmann::json;

const char *or_empty(const char *text) {
    return text != nullptr ? text : "";
}

json describe_parameters(const std::vector<fw_parameter> &parameters) {
    json list = json::array();
    for (const fw_parameter &parameter : parameters)
        list.push_back({{"name", parameter.name},
                        {"summary", or_empty(parameter.summary)},
                        {"default", default_text(parameter)},
                        {"kind", std::array{"integer", "real", "text", "file"}.at(parameter.kind)},
                        {"choices", choices_of(parameter)},
                        {"min", parameter.integers.min},
                        {"max", upper_limit(parameter.integers)}});
    return list;
}

json describe_workload(const fw_workload &workload) {
    return {{"name", workload.name},
            {"summary", or_empty(workload.summary)},
            {"style", workload.style == FW_FORK_JOIN ? "fork-join" : "submitting"},
            {"size_unit", or_empty(workload.size_unit)},
            {"default_size", workload.size.usual},
            {"min_size", workload.size.min},
            {"max_size", upper_limit(workload.size)},
            {"threshold_unit", or_empty(workload.threshold_unit)},
            {"default_threshold", workload.threshold.usual},
            {"min_threshold", workload.threshold.min},
            {"max_threshold", upper_limit(workload.threshold)},
            {"parameters", describe_parameters(own_parameters(workload))}};
}

/// Compiler arguments for the builds of a user's workload. Hidden symbols keep its calls as direct
/// as a built-in workload's.
json module_flags(const Runtime &runtime) {
    Runtime::Builds builds = runtime.builds();
    if (!builds.empty())
        builds["common"] = {"-std=gnu11",          "-O3",      "-DNDEBUG",
                            "-D_GNU_SOURCE=",      "-fPIC",    "-shared",
                            "-fvisibility=hidden", "-fno-plt", "-falign-functions=64"};
    return builds;
}

/// The shared objects in this process, a user's workload and all that it brought along included.
std::vector<std::string> loaded_libraries() {
    std::vector<std::string> paths;
    auto add = [](dl_phdr_info *library, size_t, void *list) {
        if (std::strchr(library->dlpi_name, '/') != nullptr)
            static_cast<std::vector<std::string> *>(list)->emplace_back(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &paths);
    return paths;
}

} // namespace

json describe(const Runtime &runtime) {
    json offered = json::array();
    for (const fw_workload *workload : runtime.offered())
        offered.push_back(describe_workload(*workload));
    return {{"schedulers", runtime.schedulers()},
            {"version", runtime.version()},
            {"compiler", FORKWISE_WORKLOAD_COMPILER},
            {"flags", FORKWISE_WORKLOAD_FLAGS},
            {"libraries", loaded_libraries()},
            {"module_flags", module_flags(runtime)},
            {"parameters", describe_parameters(common_parameters())},
            {"workloads", offered}};
}

} // namespace forkwise::cell

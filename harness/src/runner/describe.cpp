#include "runner/describe.hpp"

#include "runner/parameters.hpp"

#include <link.h>
#include <nlohmann/json.hpp>

#include <array>
#include <filesystem>

namespace forkwise::runner {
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
                        {"default", is_policy(parameter) ? "the pool's" : default_text(parameter)},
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
        builds["common"] =
            split("-std=gnu23 -O3 -DNDEBUG -D_GNU_SOURCE= -fPIC -shared -fvisibility=hidden "
                  "-fno-plt -falign-functions=64 -Wl,--wrap=fw_default_pool",
                  ' ');
    return builds;
}

/// The shared objects in this process, a user's workload and all that it brought along included.
Strings loaded_libraries() {
    Strings paths;
    auto add = [](dl_phdr_info *library, size_t, void *list) {
        // One that was found in the current folder has a bare name, as has the kernel's own.
        if (std::error_code no_file; std::filesystem::is_regular_file(library->dlpi_name, no_file))
            static_cast<Strings *>(list)->push_back(std::filesystem::absolute(library->dlpi_name));
        return 0;
    };
    dl_iterate_phdr(add, &paths);
    return paths;
}

} // namespace

json describe(const Runtime &runtime) {
    const auto offered =
        mapped(runtime.offered(), [](const fw_workload *one) { return describe_workload(*one); });
    return {{"schedulers", runtime.schedulers()},
            {"version", runtime.version()},
            {"compiler", FORKWISE_WORKLOAD_COMPILER},
            {"flags", FORKWISE_WORKLOAD_FLAGS},
            {"libraries", loaded_libraries()},
            {"module_flags", module_flags(runtime)},
            {"parameters", describe_parameters(common_parameters())},
            {"workloads", offered}};
}

} // namespace forkwise::runner

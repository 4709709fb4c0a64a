#include "runner/registry.hpp"

#include "runner/request.hpp"
#include "support/text.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <format>
#include <string_view>

namespace forkwise::runner {
namespace {

struct Entry {
    const fw_workload *workload;
    fw_workload_build build;
};

/// Filled by constructors in other files, which may run before this file's own.
std::vector<Entry> &entries() {
    static std::vector<Entry> all;
    return all;
}

void load_module(const std::string &path) {
    size_t before = entries().size();
    if (dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
        const std::string cause = dlerror();
        const size_t name = cause.find("fw_", cause.rfind("undefined symbol: "));
        throw unsupported(
            name == std::string::npos
                ? "cannot load the workload: " + cause
                : std::format("it uses a part of forkwise that this runtime lacks ({})",
                              cause.substr(name)));
    }
    size_t added = entries().size() - before;
    if (added != 1)
        throw unsupported(std::format("a workload needs exactly one FW_WORKLOAD; found {}", added));
    const fw_workload &workload = *entries().back().workload;
    if (workload.name == nullptr || workload.run == nullptr)
        throw unsupported("FW_WORKLOAD needs at least a .name and a .run");
}

} // namespace

std::vector<const fw_workload *> workloads(fw_workload_build build) {
    std::vector<const fw_workload *> found;
    for (const Entry &entry : entries())
        if (entry.build == build) found.push_back(entry.workload);
    ranges::sort(found, {}, [](const fw_workload *one) { return std::string_view(one->name); });
    return found;
}

const fw_workload &find_workload(const std::string &name, fw_workload_build build) {
    Strings names;
    for (const fw_workload *workload : workloads(build)) {
        if (name == workload->name) return *workload;
        names.emplace_back(workload->name);
    }
    throw unsupported(std::format("no workload '{}' here; there are: {}", name, join(names)));
}

std::string load_modules(const Strings &paths) {
    entries().clear();
    for (const std::string &path : paths) load_module(path);
    return entries().front().workload->name;
}

} // namespace forkwise::runner

void fw_workload_register(const fw_workload *workload, fw_workload_build build) {
    forkwise::runner::entries().push_back({workload, build});
}

#include "cell/registry.hpp"

#include "cell/request.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

namespace forkwise::cell {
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
        const size_t name = cause.rfind("undefined symbol: fw_");
        throw unsupported(
            name == std::string::npos
                ? "cannot load the workload: " + cause
                : fmt::format("it uses a part of forkwise that this runtime lacks ({})",
                              cause.substr(cause.find("fw_", name))));
    }
    size_t added = entries().size() - before;
    if (added != 1)
        throw unsupported(fmt::format("a workload needs exactly one FW_WORKLOAD; found {}", added));
    const fw_workload &workload = *entries().back().workload;
    if (workload.name == nullptr || workload.run == nullptr)
        throw unsupported("FW_WORKLOAD needs at least a .name and a .run");
}

} // namespace

std::vector<const fw_workload *> workloads(fw_workload_build build) {
    std::vector<const fw_workload *> found;
    for (const Entry &entry : entries())
        if (entry.build == build) found.push_back(entry.workload);
    std::sort(found.begin(), found.end(), [](const fw_workload *a, const fw_workload *b) {
        return std::string_view(a->name) < b->name;
    });
    return found;
}

const fw_workload &find_workload(const std::string &name, fw_workload_build build) {
    std::vector<std::string_view> names;
    for (const fw_workload *workload : workloads(build)) {
        if (name == workload->name) return *workload;
        names.emplace_back(workload->name);
    }
    throw unsupported(
        fmt::format("no workload '{}' here; there are: {}", name, fmt::join(names, ", ")));
}

std::string load_modules(const std::vector<std::string> &paths) {
    entries().clear();
    for (const std::string &path : paths) load_module(path);
    return entries().front().workload->name;
}

} // namespace forkwise::cell

void fw_workload_register(const fw_workload *workload, fw_workload_build build) {
    forkwise::cell::entries().push_back({workload, build});
}

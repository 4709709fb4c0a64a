#pragma once

#include "plan/settings.hpp"
#include "results/run.hpp"
#include "support/files.hpp"

namespace forkwise {

/// The compiler flags that a runner asks for. A user's workload becomes one shared object, or
/// module, for each way in which it is run: the flags under "common" are for all of them, and the
/// others are under the request field that names the module.
using ModuleFlags = std::map<std::string, Strings>;

struct ModuleSource {
    fs::path file;
    SourceOptions options;
    fs::path folder; ///< Where the compiler runs, for relative paths in the flags.
};

/// Compiles users' workloads with $CC or cc, and $CXX or c++, for one build of forkwise. Its calls
/// throw InputError with all that the compiler said, or RunError if there is no compiler.
class ModuleCompiler {
public:
    ModuleCompiler(fs::path headers, fs::path scratch)
        : headers_(std::move(headers)), scratch_(std::move(scratch)) {}

    /// Builds the module for that field. The plain one's warnings go to standard error.
    fs::path compile(const ModuleSource &source, const ModuleFlags &flags,
                     const std::string &field);

    /// Every file that the compiler and the linker read for it, but for forkwise's own headers.
    std::vector<fs::path> inputs_of(const ModuleSource &source, const ModuleFlags &flags) const;

    /// Records the compiler's version, and the flags that decide the code's speed.
    static void describe(const ModuleSource &source, const ModuleFlags &flags, WorkloadInfo &info);

private:
    std::string run(const ModuleSource &source, bool is_cpp, const Strings &flags,
                    const Strings &rest) const;
    std::string link(const ModuleSource &source, const Strings &flags, const Strings &output) const;

    fs::path headers_, scratch_;
    int compiled_ = 0;
};

} // namespace forkwise

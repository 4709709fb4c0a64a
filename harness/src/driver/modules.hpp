#pragma once

#include "plan/settings.hpp"
#include "results/run.hpp"
#include "support/files.hpp"

namespace forkwise {

/// A user's workload as shared objects, one for each way that a cell runs it, by the request field
/// that names it. Empty for a built-in workload.
using Module = std::map<std::string, fs::path>;

/// The compiler flags that a cell asks for: "common" ones, and further ones for each shared object.
/// Those for the language come on top.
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

    /// Passes warnings on to standard error.
    Module compile(const ModuleSource &source, const ModuleFlags &flags);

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

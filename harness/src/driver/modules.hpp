#pragma once

#include "plan/settings.hpp"
#include "results/run.hpp"
#include "support/files.hpp"

namespace forkwise {

/// A user's workload as shared objects, one for each way that a cell runs it, by the request field
/// that names it. Empty for a built-in workload.
using Module = std::map<std::string, fs::path>;

/// The compiler flags that a cell asks for: "common" ones, and further ones for each shared object.
using ModuleFlags = std::map<std::string, std::vector<std::string>>;

struct ModuleSource {
    fs::path file;
    SourceOptions options;
    fs::path folder; ///< Where the compiler runs, for relative paths in the flags.
};

/// Compiles users' workloads with $CC or cc, for one build of forkwise. Its calls throw InputError
/// with all that the compiler said, or RunError if there is no compiler.
class ModuleCompiler {
public:
    ModuleCompiler(ModuleFlags flags, fs::path headers)
        : flags_(std::move(flags)), headers_(std::move(headers)) {}

    /// Passes warnings on to standard error. The module lasts as long as this.
    Module compile(const ModuleSource &source);

    /// Every file that the compiler and the linker read for it, but for forkwise's own headers.
    std::vector<fs::path> inputs_of(const ModuleSource &source);

    /// Records the compiler's version, and the flags that decide the code's speed.
    void describe(const ModuleSource &source, WorkloadInfo &info) const;

private:
    std::string run(const ModuleSource &source, const std::vector<std::string> &arguments) const;

    ModuleFlags flags_;
    fs::path headers_;
    ScratchFolder scratch_;
    int compiled_ = 0;
};

} // namespace forkwise

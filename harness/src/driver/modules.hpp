#pragma once

#include "plan/experiment.hpp"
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

/// Compiles with $CC or cc into a new folder, and passes warnings on to standard error. Throws
/// InputError with all that the compiler said, or RunError if there is no compiler.
Module compile_module(const ModuleSource &source, ModuleFlags flags, const fs::path &headers,
                      const fs::path &output_folder);

} // namespace forkwise

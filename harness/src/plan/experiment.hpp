#pragma once

#include "support/error.hpp"
#include "support/files.hpp"

#include <map>
#include <string>
#include <vector>

namespace forkwise {

/// A value as it was typed. It is parsed once the core count and the workloads are known.
struct Setting {
    std::string text;  ///< A list has commas.
    std::string place; ///< For messages: "bench.toml: line 3: sizes" or "--sizes".

    template <typename Parser>
    auto parse(Parser parser) const {
        return at_place(place, [&] { return parser(text); });
    }
};

/// By the key's name in an experiment file.
using Settings = std::map<std::string, Setting>;

/// How a user's C files are compiled.
struct SourceOptions {
    std::vector<fs::path> sources; ///< Further files, absolute.
    std::string cflags, libs;
};

/// A built-in workload's name, or the absolute path of a C file.
struct WorkloadChoice {
    std::string name;
    std::string place;

    bool is_file() const { return fs::path(name).extension() == ".c"; }
};

/// The workloads in a list. Files are taken relative to `folder`.
std::vector<WorkloadChoice> parse_workloads(const Setting &list, const fs::path &folder);

struct SweepSettings {
    std::vector<WorkloadChoice> workloads;
    Settings values;
    Settings params;

    /// Takes over whatever `other` sets.
    void override_with(const SweepSettings &other);
};

struct Experiment {
    std::string name;
    Settings values; ///< title, budget, timeout and seed.
    SourceOptions source_options;
    std::vector<SweepSettings> sweeps;

    /// Applies flags to every sweep. Workloads that the experiment already has select their
    /// sweeps, since the sizes of one workload seldom suit another.
    void override_with(SweepSettings flags);

    /// Keeps only the sweeps that the list names.
    void select_sweeps(const Setting &list);

    /// The users' C files among the workloads, each once.
    std::vector<fs::path> workload_files() const;
};

/// Throws InputError with the file, the line and the cause.
Experiment read_experiment(const fs::path &file);

} // namespace forkwise

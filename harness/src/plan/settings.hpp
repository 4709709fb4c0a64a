// What the user asked for, whether in an experiment file or in flags.
#pragma once

#include "plan/values.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

#include <map>
#include <optional>

namespace forkwise {

/// The values of an axis; none if it is not set. Only the catalog can tell whether they exist, so
/// they keep their place for a message: "bench.toml: line 3: sizes" or "--sizes".
template <typename Value>
struct List {
    std::vector<Value> values;
    std::string place;
};

/// How a user's C files are compiled.
struct SourceOptions {
    std::vector<fs::path> sources; ///< Further files, absolute.
    std::string cflags, libs;

    /// The flags that would set these.
    Strings as_flags() const;
};

/// Existing programs that are measured in place of workloads. docs/programs.md describes each.
struct ProgramOptions {
    Strings commands;    ///< [NAME=]WORDS, with placeholders such as {threads}.
    Strings benchmarks;  ///< Google Benchmark executables, each with its flags.
    Strings environment; ///< NAME=VALUE, with placeholders.
    bool shell = false;
    std::string expect, expect_file, reported_time;

    bool any() const { return !commands.empty() || !benchmarks.empty(); }
    /// The flags that would set these.
    Strings as_flags() const;
};

/// A built-in workload's name, or the absolute path of a C file.
struct WorkloadChoice {
    std::string name;
    std::string place;

    bool is_file() const { return is_source_file(name); }
};

struct SweepSettings {
    List<std::string> name;
    std::string finding;
    std::vector<WorkloadChoice> workloads;
    List<std::int64_t> sizes, thresholds, threads;
    List<std::string> schedulers, pins = {{"compact"}, ""}, controls;
    std::map<std::string, List<std::string>> params;
    int rounds = 10, confirm_rounds = 0;
    double sample_ms = 20;
    bool may_starve = false, count_forks = false;
};

struct Settings {
    Strings command; ///< The words after `forkwise`.
    Cpus cpus;
    std::string experiment, title;
    bool from_file = false;
    std::optional<double> budget_s, timeout_s;
    std::optional<std::uint64_t> seed;
    SourceOptions source_options;
    ProgramOptions programs;
    /// Before anything is read, the one sweep holds a command's defaults.
    std::vector<SweepSettings> sweeps = std::vector<SweepSettings>(1);

    Strings peers;
    bool peers_join_sweeps = true;
    Shard shard;
    std::optional<fs::path> out;
    bool lock_cpus = true;

    /// The users' C files among the workloads, each once.
    std::vector<fs::path> workload_files() const;
};

/// A value as it was typed.
struct Given {
    Strings items; ///< Those of an array, or one for each time that a flag is given.
    std::string place;
    fs::path folder; ///< What its paths are relative to.
    Cpus cpus;
};

/// Binds a member of the settings to its key in a file and to its flag. Either may be null.
template <typename Target>
struct Key {
    const char *name, *flag;
    void (*read)(Target &, const Given &);
};

extern const std::vector<Key<Settings>> run_keys;
extern const std::vector<Key<SweepSettings>> sweep_keys;

/// What a sweep's `finding` may be.
inline const Strings finding_names = {"executor", "published", "efficiency", "starvation",
                                      "latency"};

} // namespace forkwise

#pragma once

#include "results/run.hpp"
#include "support/files.hpp"

#include <set>

namespace forkwise {

/// The sole right to write to a run's folder. It ends with the process, however that ends.
class FolderLock {
public:
    /// Creates the folder if need be. Throws InputError if it holds anything or is in use.
    static FolderLock for_new_run(const fs::path &folder);
    /// Throws InputError if the folder is in use.
    explicit FolderLock(fs::path folder);

    const fs::path &folder() const { return folder_; }

private:
    fs::path folder_;
    Descriptor handle_;
};

/// Keeps a run's files equal to the run in memory, sample by sample. Throws RunError if the disk
/// refuses, and then leaves the files as they were.
class RunWriter {
public:
    /// Writes both files from `run`, which must outlive the writer.
    RunWriter(FolderLock lock, Run &run);

    /// To be called after the plan has changed.
    void save_plan() const;

    void record(const Sweep &sweep, Cell &cell, Sample sample, const Counters &counters);

private:
    std::string row(const Sweep &sweep, const Cell &cell, const Sample &sample,
                    const Counters &counters) const;
    void rewrite_samples();
    void append(const std::string &text) const;

    FolderLock lock_;
    Run &run_;
    fs::path samples_path_;
    Strings param_names_;
    std::set<std::string> counter_names_;
    Descriptor samples_;
};

} // namespace forkwise

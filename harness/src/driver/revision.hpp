#pragma once

#include "driver/modules.hpp"

#include <optional>

namespace forkwise {

/// One side of a comparison: a build of forkwise, and a version of the user's workload files.
class Revision {
public:
    /// The name is a build or install folder, a forkwise executable, a C file, or a git ref of the
    /// repository around the current folder. Empty means this build and the files as they are.
    explicit Revision(std::string name);

    /// The build that runs the cells. A ref of forkwise's own repository is built here.
    Installation build() const;

    /// This side's version of a workload file and its further sources.
    ModuleSource version_of(ModuleSource source) const;

    /// Whether it brings no build of its own, and so differs only in workload files.
    bool is_only_workload_files() const;

    const std::optional<fs::path> &workload_file() const { return workload_file_; }
    /// The name, and the commit that a ref stood for.
    std::string label() const;

private:
    void check_out();
    fs::path tree() const { return scratch_->path() / "tree"; }
    bool is_forkwise_tree() const;
    fs::path in_tree(const fs::path &path) const;

    std::string name_;
    Installation installation_ = Installation::own();
    std::optional<fs::path> workload_file_;
    std::optional<ScratchFolder> scratch_; ///< For a git ref.
    fs::path repository_;
    std::string commit_;
};

} // namespace forkwise

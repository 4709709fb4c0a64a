#pragma once

#include "driver/checkout.hpp"
#include "driver/modules.hpp"
#include "driver/programs/programs.hpp"

#include <optional>

namespace forkwise {

/// One side of a comparison: a build of forkwise, and a version of the user's files.
class Revision {
public:
    /// The name is a build or install folder, a forkwise executable, a source file, or a git ref of
    /// the repository around the current folder. Empty means this build and the files as they are.
    /// Any other folder is a place to run programs in.
    /// The user's own build command, if there is one, is run by the shell in a checkout.
    explicit Revision(std::string name, std::string build_command = "");

    /// The build that runs the cells. Runs the user's build, and builds a ref of forkwise itself.
    Installation build() const;

    /// This side's version of a workload file, its further sources and the paths in its flags.
    /// Where it has to make do, as for a file that only `other` has, it adds a sentence to `notes`.
    ModuleSource version_of(const ModuleSource &source, const Revision &other,
                            Strings &notes) const;

    /// Where this side's programs run, and its own version of each path in their words.
    Site site() const;

    /// Throws InputError if this is a git ref, and the file would come from the working tree.
    void require_own(const fs::path &input) const;

    /// Whether the path is in this side's checkout.
    bool holds(const fs::path &path) const;

    /// What may be why a workload does not build here; empty if nothing is known.
    std::string build_hint() const;

    /// Whether it brings no build of its own, and so differs only in workload files.
    bool is_only_workload_files() const;
    bool is_plain_folder() const { return !folder_.empty() && !is_build_; }
    bool can_run_programs() const { return name_.empty() || checkout_ || !folder_.empty(); }
    bool has_checkout() const { return checkout_.has_value(); }

    const std::optional<fs::path> &workload_file() const { return workload_file_; }
    /// The name, and the commit that a ref stood for.
    std::string label() const;
    std::string commit() const { return checkout_ && !name_.empty() ? checkout_->commit() : ""; }

private:
    std::string subject() const { return name_.empty() ? "the head" : name_; }
    bool is_forkwise_tree() const;
    void run_build_command() const;
    fs::path locate(const fs::path &file) const;
    fs::path workload_in(const fs::path &file, const Revision &other, Strings &notes) const;
    std::string own_path(const std::string &word) const;
    std::string translate(const std::string &flags) const;
    void require_tracked_libraries(const std::string &flags) const;
    [[noreturn]] void refuse_untracked(const fs::path &path) const;

    std::string name_, build_command_;
    Installation installation_ = Installation::own();
    std::optional<fs::path> workload_file_;
    std::optional<Checkout> checkout_;
    fs::path folder_; ///< If the name is a folder's.
    bool is_build_ = false;
};

} // namespace forkwise

#pragma once

#include "support/collections.hpp"
#include "support/files.hpp"

#include <map>
#include <optional>

namespace forkwise {

/// The commit that the repository around the current folder is at; empty outside one.
std::string current_commit();

bool is_git_ref(const std::string &name);

/// The files of a git ref and of its submodules, in a temporary folder. The repository around the
/// current folder and its working tree are not touched.
class Checkout {
public:
    /// Throws InputError if there is no such ref, with the step that would fetch it. An empty ref
    /// stands for the tracked files as they are now.
    explicit Checkout(const std::string &ref);

    const std::string &commit() const { return commit_; }
    const fs::path &repository() const { return repository_; }
    fs::path tree() const { return scratch_.path() / "tree"; }
    /// An unused path beside the tree.
    fs::path build_folder() const { return scratch_.path() / "build"; }
    /// What stands here for the current folder.
    fs::path folder() const;

    /// What stands here for a path of the working tree, whether or not the ref has it. A path
    /// outside the repository only becomes absolute.
    fs::path counterpart(const fs::path &path) const;
    /// The same, but follows a file that git sees as renamed.
    fs::path renamed_counterpart(const fs::path &file) const;
    /// The ref's files that the working tree no longer has.
    std::vector<fs::path> deleted_since() const;

    bool is_in_working_tree(const fs::path &path) const;
    /// Whether the working tree has it, and git does not track it or anything under it.
    bool is_untracked(const fs::path &path) const;
    bool is_ignored(const fs::path &path) const;
    /// Submodules of the ref that this clone has never fetched, so they are empty here too.
    const Strings &absent_submodules() const { return absent_submodules_; }

private:
    void extract(const fs::path &git_folder, const std::string &commit, const fs::path &relative);
    void extract_submodule(const fs::path &parent_git_folder, const std::string &commit,
                           const fs::path &parent, const fs::path &path);
    void copy_working_tree() const;
    std::optional<fs::path> within_repository(const fs::path &path) const;

    std::string ref_, commit_;
    fs::path repository_;
    ScratchFolder scratch_;
    Strings absent_submodules_;
};

} // namespace forkwise

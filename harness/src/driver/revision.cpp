#include "driver/revision.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <thread>

namespace forkwise {
namespace {

std::string run_tool(const std::vector<std::string> &command, const fs::path &folder = {}) {
    const Completion tool = run_process({command, folder});
    if (tool.succeeded()) return std::string(trim(tool.output));
    throw RunError(std::string(
        trim(fmt::format("`{}` {}\n{}", shell_command(command), tool.ending(), tool.output))));
}

bool has_cells(const Installation &installation) {
    return fs::exists(installation.cells() / "forkwise-cell");
}

} // namespace

Revision::Revision(std::string name) : name_(std::move(name)) {
    if (name_.empty()) return;
    const fs::path path = fs::weakly_canonical(fs::absolute(name_));
    if (fs::is_regular_file(path) && path.extension() == ".c") {
        workload_file_ = path;
        return;
    }
    const fs::path prefix = fs::is_regular_file(path) ? path.parent_path().parent_path() : path;
    for (const Installation &candidate : {Installation{prefix}, Installation{prefix / "build"}})
        if (has_cells(candidate)) {
            installation_ = candidate;
            return;
        }
    check_out();
}

/// Exports the ref's files, which leaves the repository and its working tree untouched.
void Revision::check_out() {
    const Completion found = run_process(
        {{"git", "rev-parse", "--quiet", "--verify", "--end-of-options", name_ + "^{commit}"}});
    if (!found.succeeded())
        throw InputError(fmt::format(
            "{} is not a build of forkwise, a C file or a git ref here{}", in_quotes(name_),
            found.end == Completion::End::exited ? "" : "; git " + found.ending()));
    commit_ = split(trim(found.output), '\n').back(); // Warnings come first.
    repository_ = run_tool({"git", "rev-parse", "--show-toplevel"});
    scratch_.emplace();
    const fs::path archive = scratch_->path() / "tree.tar";
    make_folder(tree());
    run_tool({"git", "archive", "--output", archive, commit_}, repository_);
    run_tool({"tar", "-xf", archive}, tree());
}

std::string Revision::label() const {
    if (name_.empty()) return "this build";
    return commit_.empty() ? name_ : fmt::format("{} ({:.12})", name_, commit_);
}

bool Revision::is_forkwise_tree() const {
    return scratch_ && fs::exists(tree() / "workloads/include/forkwise/workload.h");
}

bool Revision::is_only_workload_files() const {
    return workload_file_ || (scratch_ && !is_forkwise_tree());
}

Installation Revision::build() const {
    if (!is_forkwise_tree()) return installation_;
    fmt::print(stderr, "Building {}\n", name_);
    const fs::path folder = scratch_->path() / "build";
    run_tool({"cmake", "-S", tree(), "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
              "-DFORKWISE_TESTS=OFF"});
    run_tool({"cmake", "--build", folder, "--target", "forkwise-cell", "--parallel",
              std::to_string(std::max(1U, std::thread::hardware_concurrency()))});
    return {folder};
}

/// A path outside the repository is the same on both sides.
fs::path Revision::in_tree(const fs::path &path) const {
    const fs::path relative = fs::relative(path, repository_);
    if (relative.empty() || *relative.begin() == "..") return path;
    if (!fs::exists(tree() / relative))
        throw InputError(fmt::format("{} has no {}", in_quotes(name_), relative.string()));
    return tree() / relative;
}

ModuleSource Revision::version_of(ModuleSource source) const {
    source.file = workload_file_.value_or(source.file);
    if (!scratch_) return source;
    source.file = in_tree(source.file);
    for (fs::path &further : source.options.sources) further = in_tree(further);
    source.folder = tree() / fs::relative(fs::current_path(), repository_);
    make_folder(source.folder);
    return source;
}

} // namespace forkwise

#include "driver/checkout.hpp"

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise {
namespace {

Invocation git(const Strings &words, const fs::path &folder = {}) {
    return {.arguments = Strings{"git"} + words, .folder = folder, .output_is_reply = true};
}

/// The first line that git prints, or nothing if it fails.
std::optional<std::string> git_says(const Strings &words, const fs::path &folder = {}) {
    const Completion done = run_process(git(words, folder));
    if (!done.succeeded()) return std::nullopt;
    return done.reply.substr(0, done.reply.find('\n'));
}

/// What a command with -z prints.
Strings records_of(const Invocation &invocation) {
    const std::string text = run_tool(invocation).reply;
    Strings records;
    for (std::size_t at = 0, end; (end = text.find('\0', at)) != std::string::npos; at = end + 1)
        records.push_back(text.substr(at, end - at));
    return records;
}

std::optional<std::string> commit_of(const std::string &ref) {
    return git_says({"rev-parse", "--quiet", "--verify", "--end-of-options", ref + "^{commit}"});
}

std::string resolve(const std::string &ref) {
    if (const auto commit = commit_of(ref)) return *commit;
    std::string message = in_quotes(ref) + " is not a folder, a source file or a git ref here";
    if (const Completion asked = run_process(git({"rev-parse", "--is-shallow-repository"}));
        !asked.succeeded())
        message += std::format("; git {} {}", asked.ending(), trim(asked.output));
    else if (commit_of("origin/" + ref))
        message += std::format("; did you mean {}?", in_quotes("origin/" + ref));
    else if (trim(asked.reply) == "true")
        message += "; the clone is shallow, so first run `git fetch --unshallow origin "
                   "'+refs/heads/*:refs/remotes/origin/*'`";
    throw InputError(std::string(trim(message)));
}

std::optional<fs::path> relative_within(const fs::path &path, const fs::path &root) {
    fs::path relative = path.lexically_relative(root);
    if (relative.empty() || *relative.begin() == "..") return std::nullopt;
    return relative;
}

/// Its name in .gitmodules, which is also its folder under .git/modules.
std::string submodule_name(const fs::path &tree, const fs::path &path) {
    if (!fs::exists(tree / ".gitmodules")) return path;
    constexpr std::string_view start = "submodule.";
    for (const std::string &entry :
         records_of(git({"config", "-z", "--list", "--file", tree / ".gitmodules"})))
        if (const std::size_t end = entry.find(".path\n");
            end != std::string::npos && entry.substr(end + 6) == path)
            return entry.substr(start.size(), end - start.size());
    return path;
}

} // namespace

std::string current_commit() {
    return commit_of("HEAD").value_or("");
}

bool is_git_ref(const std::string &name) {
    return commit_of(name).has_value();
}

Checkout::Checkout(const std::string &ref)
    : ref_(ref), commit_(resolve(ref.empty() ? "HEAD" : ref)),
      repository_(trim(run_tool(git({"rev-parse", "--show-toplevel"})).reply)) {
    if (ref.empty())
        copy_working_tree();
    else
        extract(trim(run_tool(git({"rev-parse", "--absolute-git-dir"})).reply), commit_, "");
    make_folder(folder());
}

void Checkout::copy_working_tree() const {
    for (const std::string &name :
         records_of(git({"ls-files", "--recurse-submodules", "-z"}, repository_))) {
        const fs::path file = repository_ / name;
        if (!fs::is_symlink(file) && !fs::is_regular_file(file)) continue;
        make_folder((tree() / name).parent_path());
        fs::copy(file, tree() / name,
                 fs::copy_options::copy_symlinks | fs::copy_options::skip_existing);
    }
}

/// Through an index of its own. `git archive` would leave out what is marked export-ignore.
void Checkout::extract(const fs::path &git_folder, const std::string &commit,
                       const fs::path &relative) {
    const fs::path into = tree() / relative, index = scratch_.path() / "index";
    auto in_tree = [&](const Strings &words) {
        Invocation invocation = git(Strings{"-c", "core.splitIndex=false", "-c",
                                            "core.fsmonitor=", "-c", "core.sparseCheckout=false"} +
                                        words,
                                    into);
        invocation.environment = {
            {"GIT_DIR", git_folder}, {"GIT_WORK_TREE", into}, {"GIT_INDEX_FILE", index}};
        return invocation;
    };
    make_folder(into);
    fs::remove(index);
    run_tool(in_tree({"read-tree", commit}));
    run_tool(in_tree({"checkout-index", "--all", "--force"}));
    constexpr std::string_view submodule_mode = "160000 ";
    for (const std::string &entry : records_of(in_tree({"ls-files", "--stage", "-z"})))
        if (entry.starts_with(submodule_mode)) // MODE COMMIT STAGE\tPATH
            extract_submodule(git_folder, split(entry, ' ')[1], relative,
                              entry.substr(entry.find('\t') + 1));
}

void Checkout::extract_submodule(const fs::path &parent_git_folder, const std::string &commit,
                                 const fs::path &parent, const fs::path &path) {
    const fs::path relative = parent / path;
    const fs::path stored = parent_git_folder / "modules" / submodule_name(tree() / parent, path);
    bool is_cloned = false;
    for (const fs::path &place : {repository_ / relative / ".git", stored}) {
        const auto git_folder = git_says({"rev-parse", "--resolve-git-dir", place});
        if (!git_folder) continue;
        is_cloned = true;
        if (git_says({"--git-dir", *git_folder, "--work-tree", tree(), "cat-file", "-e", commit}))
            return extract(*git_folder, commit, relative);
    }
    if (is_cloned)
        throw InputError(std::format(
            "{} needs a commit of the submodule {} that this clone lacks; first run `{}`",
            in_quotes(ref_), relative.string(),
            shell_command({"git", "-C", repository_ / relative, "fetch", "origin", commit})));
    absent_submodules_.push_back(relative);
}

/// Links are followed last, since one inside the repository may lead elsewhere in another ref.
std::optional<fs::path> Checkout::within_repository(const fs::path &path) const {
    auto as_written = relative_within(fs::absolute(path).lexically_normal(), repository_);
    if (as_written && fs::exists(tree() / *as_written)) return as_written;
    return relative_within(fs::weakly_canonical(fs::absolute(path)), repository_);
}

fs::path Checkout::folder() const {
    return counterpart(fs::current_path());
}

fs::path Checkout::counterpart(const fs::path &path) const {
    const auto relative = within_repository(path);
    return relative ? (tree() / *relative).lexically_normal() : fs::absolute(path);
}

fs::path Checkout::renamed_counterpart(const fs::path &file) const {
    const auto relative = within_repository(file);
    if (relative && !fs::exists(tree() / *relative)) {
        const Strings renames = records_of(git( // STATUS, OLD, NEW
            {"diff", "--find-renames", "--diff-filter=R", "--name-status", "-z", commit_, "--"},
            repository_));
        for (std::size_t i = 0; i + 2 < renames.size(); i += 3)
            if (renames[i + 2] == *relative) return tree() / renames[i + 1];
    }
    return counterpart(file);
}

std::vector<fs::path> Checkout::deleted_since() const {
    const Invocation diff =
        git({"diff", "--no-renames", "--diff-filter=D", "--name-only", "-z", commit_, "--"},
            repository_);
    return mapped(records_of(diff), [&](const std::string &name) { return tree() / name; });
}

bool Checkout::is_in_working_tree(const fs::path &path) const {
    const fs::path real = fs::weakly_canonical(fs::absolute(path));
    // The folder for temporary files may itself be in the repository.
    return relative_within(real, repository_) &&
           !relative_within(real, fs::canonical(scratch_.path()));
}

bool Checkout::is_untracked(const fs::path &path) const {
    return fs::exists(path) && is_in_working_tree(path) &&
           git_says({"--literal-pathspecs", "ls-files", "--recurse-submodules", "--",
                     fs::weakly_canonical(path)}) == "";
}

bool Checkout::is_ignored(const fs::path &path) const {
    return git_says({"check-ignore", "--", path}).has_value();
}

} // namespace forkwise

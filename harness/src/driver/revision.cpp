#include "driver/revision.hpp"

#include "driver/compiler_flags.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <format>
#include <print>
#include <thread>

namespace forkwise {
namespace {

bool has_runners(const Installation &installation) {
    return fs::exists(installation.runners() / "forkwise-cell");
}

/// Any word may be asked about, so one that is too long for a path is no error.
bool is_there(const fs::path &path) {
    std::error_code not_a_path;
    return fs::exists(path, not_a_path);
}

std::string shown(const fs::path &path) {
    return path.lexically_proximate(fs::current_path());
}

/// The first string in a file's FW_WORKLOAD, which is its name; empty if it has none.
std::string workload_name_in(const fs::path &file) {
    const std::string text = fs::is_regular_file(file) ? read_file(file) : "";
    const std::size_t start = text.find('"', text.rfind("FW_WORKLOAD"));
    return start == std::string::npos ? "" : text.substr(start, text.find('"', start + 1) - start);
}

} // namespace

Revision::Revision(std::string name, std::string build_command)
    : name_(std::move(name)), build_command_(std::move(build_command)) {
    if (!build_command_.empty()) checkout_.emplace(name_);
    if (name_.empty() || checkout_) return;
    const fs::path path = fs::weakly_canonical(fs::absolute(name_));
    if (fs::is_regular_file(path) && is_source_file(path)) {
        workload_file_ = path;
        return;
    }
    const fs::path prefix = fs::is_regular_file(path) ? path.parent_path().parent_path() : path;
    for (const Installation &candidate : {Installation{prefix}, Installation{prefix / "build"}})
        if (has_runners(candidate)) {
            installation_ = candidate;
            is_build_ = true;
            if (fs::is_directory(path)) folder_ = path;
            return;
        }
    if (fs::is_directory(path) && !is_git_ref(name_))
        folder_ = path;
    else
        checkout_.emplace(name_);
}

std::string Revision::label() const {
    if (name_.empty()) return checkout_ ? "the working tree" : "this build";
    return checkout_ ? std::format("{} ({:.12})", name_, commit()) : name_;
}

bool Revision::is_forkwise_tree() const {
    return checkout_ && fs::exists(checkout_->tree() / "workloads/include/forkwise/workload.h");
}

bool Revision::is_only_workload_files() const {
    return workload_file_ || (checkout_ && !is_forkwise_tree());
}

void Revision::run_build_command() const {
    constexpr double longest_build_s = 24 * 3600;
    constexpr std::size_t shown_bytes = 4000;
    const Completion built =
        run_process({{"/bin/sh", "-c", build_command_}, checkout_->folder(), longest_build_s});
    if (built.succeeded()) return;
    const std::string_view output = trim(built.output);
    throw RunError(std::format("--build {} for {}:\n{}\n{}", built.ending(), label(),
                               output.substr(output.size() - std::min(output.size(), shown_bytes)),
                               build_hint()));
}

Installation Revision::build() const {
    if (!build_command_.empty() || is_forkwise_tree()) std::println(stderr, "Building {}", label());
    if (!build_command_.empty()) run_build_command();
    if (!is_forkwise_tree()) return installation_;
    const fs::path folder = checkout_->build_folder();
    run_tool({{"cmake", "-S", checkout_->tree(), "-B", folder, "-DCMAKE_BUILD_TYPE=Release",
               "-DFORKWISE_TESTS=OFF"}});
    run_tool({{"cmake", "--build", folder, "--target", "forkwise-cell", "--parallel",
               std::to_string(std::max(1U, std::thread::hardware_concurrency()))}});
    return {folder};
}

fs::path Revision::locate(const fs::path &file) const {
    return checkout_ ? checkout_->renamed_counterpart(file) : file;
}

fs::path Revision::workload_in(const fs::path &file, const Revision &other, Strings &notes) const {
    fs::path own = workload_file_.value_or(locate(file));
    const fs::path theirs = fs::exists(other.locate(file)) ? other.locate(file) : file;
    if (!checkout_ || fs::exists(own)) return own;
    if (!fs::is_regular_file(theirs)) throw InputError("there is no file " + file.string());
    // git misses a rename that is not staged, or that came with many edits.
    if (const std::string name = workload_name_in(theirs); !name.empty())
        for (const fs::path &gone : checkout_->deleted_since())
            if (is_source_file(gone) && workload_name_in(gone) == name) return gone;

    notes.push_back(std::format("{} has no {}, so it runs the newer file with its own headers and "
                                "sources. A change inside that file is not measured.",
                                subject(), shown(file)));
    make_folder(own.parent_path());
    write_file(own, read_file(theirs));
    return own;
}

void Revision::refuse_untracked(const fs::path &path) const {
    throw InputError(std::format(
        "{} is not in {}, so that side would measure the working tree's; make it with --build, "
        "give its sources with --source, or move it out of the repository if both sides share it",
        shown(fs::absolute(path).lexically_normal()), subject()));
}

std::string Revision::own_path(const std::string &word) const {
    const fs::path as_read_here = checkout_->folder() / word;
    if (word.empty() || (!is_there(word) && !is_there(as_read_here))) return word;
    const fs::path own = checkout_->counterpart(word);
    if (!is_there(own) && checkout_->is_untracked(word)) refuse_untracked(word);
    const bool reads_alike =
        is_there(own) && is_there(as_read_here) && fs::equivalent(own, as_read_here);
    return reads_alike ? word : own.string();
}

std::string Revision::translate(const std::string &flags) const {
    return shell_command(with_paths_replaced(
        split_words(flags), [&](const std::string &word) { return own_path(word); }));
}

Site Revision::site() const {
    if (!checkout_) return {folder_};
    // Asking git for each sample would be slow.
    auto known = std::make_shared<std::map<std::string, std::string>>();
    return {checkout_->folder(), [this, known](const std::string &word) {
                if (known->count(word) == 0) {
                    const std::size_t start =
                        word[0] == '-' ? std::min(word.find('='), word.size() - 1) + 1 : 0;
                    const std::string own = word.substr(0, start) + own_path(word.substr(start));
                    (*known)[word] = own;
                }
                return known->at(word);
            }};
}

/// The linker would go on to the system's library of that name.
void Revision::require_tracked_libraries(const std::string &flags) const {
    for (const std::string &library : library_candidates(split_words(flags)))
        if (checkout_->is_untracked(library) && !fs::exists(checkout_->counterpart(library)))
            refuse_untracked(library);
}

ModuleSource Revision::version_of(const ModuleSource &source, const Revision &other,
                                  Strings &notes) const {
    ModuleSource own = source;
    own.file = workload_in(source.file, other, notes);
    own.options.sources.clear();
    for (const fs::path &file : source.options.sources) {
        const bool they_have_it = fs::exists(other.locate(file));
        if (fs::exists(locate(file)))
            own.options.sources.push_back(locate(file));
        else if (checkout_ && fs::exists(file) && (!they_have_it || checkout_->is_ignored(file)))
            refuse_untracked(file);
        else if (they_have_it)
            notes.push_back(
                std::format("{} has no {}, and is built without it.", subject(), shown(file)));
        else
            throw InputError("there is no file " + file.string());
    }
    if (!checkout_) return own;

    require_tracked_libraries(source.options.cflags + " " + source.options.libs);
    own.folder = checkout_->folder();
    own.options.libs = translate(source.options.libs);
    // Without where its sources were, the same code compiles to the same bytes.
    own.options.cflags =
        translate(source.options.cflags) + " " +
        shell_command({std::format("-ffile-prefix-map={}={}", checkout_->tree().string(),
                                   checkout_->repository().string())});
    return own;
}

void Revision::require_own(const fs::path &input) const {
    if (checkout_ && checkout_->is_in_working_tree(input))
        throw InputError(
            std::format("it would use {} from the working tree; name it by a relative path, not "
                        "through the environment, a link or an absolute #include",
                        shown(fs::canonical(input))));
}

bool Revision::holds(const fs::path &path) const {
    return checkout_ && path.string().starts_with(checkout_->tree().string());
}

std::string Revision::build_hint() const {
    if (!checkout_) return "";
    if (!checkout_->absent_submodules().empty())
        return std::format("This clone lacks the submodule {}; run `git submodule update --init "
                           "--recursive`.",
                           join(checkout_->absent_submodules()));
    if (!build_command_.empty()) return "A checkout has only the files that git tracks.";
    return std::format(
        "A checkout has only the files that git tracks. If one was renamed, `git add` it; "
        "if one is generated, make it with --build; and if the workload needs code "
        "that is newer than {}, leave it out of this comparison.",
        name_);
}

} // namespace forkwise

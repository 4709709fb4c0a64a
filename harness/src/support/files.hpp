#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace forkwise {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor &&other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor &operator=(Descriptor &&other) noexcept;
    ~Descriptor();

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// Throws InputError if the file cannot be read or is larger than the limit.
std::string read_file(const fs::path &path, std::size_t limit_mb = 1024);

/// The rest of the first line that starts with `key`; empty if there is none, or no such file.
std::string line_after(const fs::path &path, const std::string &key);

/// Replaces the file in one step, so a failure leaves the old content. Throws RunError.
void write_file(const fs::path &path, std::string_view content);

/// Writes all of `content` to the open file, which `path` names in the RunError.
void write_all(const Descriptor &file, const fs::path &path, std::string_view content);

/// Creates the folder and its parents. Throws RunError.
void make_folder(const fs::path &path);

/// Throws a RunError of the form "cannot ACTION PATH: reason", with the reason from errno.
[[noreturn]] void throw_file_error(std::string_view action, const fs::path &path);

bool is_cpp_file(const fs::path &path);
inline bool is_source_file(const fs::path &path) {
    return path.extension() == ".c" || is_cpp_file(path);
}

/// A new, private folder that is removed with all it holds, even if this process is killed.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder &) = delete;
    ScratchFolder &operator=(const ScratchFolder &) = delete;
    ~ScratchFolder();

    const fs::path &path() const { return path_; }

private:
    fs::path path_;
    Descriptor lifeline_; ///< The janitor removes the folder once the last copy of this is closed.
    pid_t janitor_ = 0;
};

/// Tells this machine from others that share its folders.
std::string host_name();

/// The parts of a build tree or an installed copy, which have the same shape.
struct Installation {
    fs::path prefix;

    /// The copy that the running executable belongs to.
    static Installation own();

    fs::path runners() const { return prefix / "libexec/forkwise"; }
    fs::path data() const { return prefix / "share/forkwise"; }
    fs::path headers() const { return prefix / "include"; }
};

} // namespace forkwise

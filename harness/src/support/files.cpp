#include "support/files.hpp"

#include "support/collections.hpp"
#include "support/error.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <fstream>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

namespace forkwise {
namespace {

/// A shell in a session of its own, which removes the folder when its input ends. Returns an errno.
int start_janitor(pid_t &janitor, const Descriptor &input, const fs::path &folder) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.number(), STDIN_FILENO);
    for (int output : {STDOUT_FILENO, STDERR_FILENO})
        posix_spawn_file_actions_addopen(&files, output, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const char *words[] = {"sh", "-c", R"(read -r _; command -p rm -rf -- "$0")", folder.c_str(),
                           nullptr};
    const int error =
        posix_spawn(&janitor, "/bin/sh", &files, &attributes, const_cast<char **>(words), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

} // namespace

Descriptor &Descriptor::operator=(Descriptor &&other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

void throw_file_error(std::string_view action, const fs::path &path) {
    throw RunError(std::format("cannot {} {}: {}", action, path.string(), std::strerror(errno)));
}

std::string read_file(const fs::path &path, std::size_t limit_mb) {
    auto unreadable = [&](const std::string &reason) {
        return InputError(std::format("cannot read {}: {}", path.string(), reason));
    };
    Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw unreadable(std::strerror(errno));

    const std::size_t limit = limit_mb << 20;
    std::error_code no_size; // A pipe has none.
    std::size_t size = fs::file_size(path, no_size);
    if (no_size) size = 0;

    std::string content;
    if (size <= limit) content.reserve(size);
    while (size <= limit && content.size() <= limit) {
        char block[1 << 16];
        ssize_t count = read(file.number(), block, sizeof block);
        if (count == 0) return content;
        if (count > 0) content.append(block, count);
        if (count < 0 && errno != EINTR) throw unreadable(std::strerror(errno));
    }
    throw unreadable(std::format("it is larger than the limit of {} MB", limit_mb));
}

std::string line_after(const fs::path &path, const std::string &key) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);)
        if (line.starts_with(key)) return line.substr(key.size());
    return "";
}

void write_all(const Descriptor &file, const fs::path &path, std::string_view content) {
    while (!content.empty()) {
        ssize_t count = write(file.number(), content.data(), content.size());
        if (count >= 0) content.remove_prefix(count);
        if (count < 0 && errno != EINTR) throw_file_error("write", path);
    }
}

void write_file(const fs::path &path, std::string_view content) {
    fs::path draft = path.string() + ".draft";
    Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) throw_file_error("write", path);
    try {
        write_all(file, path, content);
        if (rename(draft.c_str(), path.c_str()) != 0) throw_file_error("write", path);
    } catch (const RunError &) {
        unlink(draft.c_str());
        throw;
    }
}

void make_folder(const fs::path &path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw RunError(std::format("cannot create folder {}: {}", path.string(), error.message()));
}

bool is_cpp_file(const fs::path &path) {
    return ranges::contains(Strings{".cpp", ".cc", ".cxx", ".C"}, path.extension().string());
}

ScratchFolder::ScratchFolder() {
    std::string name = fs::absolute(fs::temp_directory_path() / "forkwise-XXXXXX");
    if (!mkdtemp(name.data())) throw_file_error("create folder", name);
    path_ = name;
    int ends[2] = {-1, -1};
    const bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
    lifeline_ = Descriptor(ends[1]);
    if (const int error = has_pipe ? start_janitor(janitor_, Descriptor(ends[0]), path_) : errno) {
        rmdir(name.c_str());
        errno = error;
        throw_file_error("watch over", path_);
    }
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    kill(janitor_, SIGKILL);
    waitpid(janitor_, nullptr, 0);
}

std::string host_name() {
    utsname system = {};
    uname(&system);
    return system.nodename;
}

Installation Installation::own() {
    return {fs::read_symlink("/proc/self/exe").parent_path().parent_path()};
}

} // namespace forkwise

#include "driver/cpu_lock.hpp"

#include "support/cpus.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

#include <cerrno>
#include <fcntl.h>
#include <format>
#include <print>
#include <unistd.h>

namespace forkwise {
namespace {

constexpr double retry_s = 0.2;

/// Byte N of the file stands for CPU N. Returns false if another run holds it.
bool take(const Descriptor &file, unsigned cpu) {
    struct flock range = {};
    range.l_type = F_WRLCK;
    range.l_start = cpu;
    range.l_len = 1;
    return fcntl(file.number(), F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

} // namespace

Descriptor lock_cpus() {
    const fs::path path = fs::temp_directory_path() /
                          std::format("forkwise-{}-{}.lock", getuid(), digest(host_name()));
    Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!file) throw_file_error("open the lock", path);

    bool announced = false;
    // Every run takes its CPUs in rising order, so no two wait for each other.
    for (const unsigned cpu : affinity_of()) {
        while (!take(file, cpu)) {
            if (!announced)
                std::println(stderr, "Waiting: another forkwise run holds the lock on these CPUs. "
                                     "--no-lock starts at once, and disturbs both.");
            announced = true;
            pause_for(retry_s);
        }
    }
    return file;
}

} // namespace forkwise

#include "support/keeper.hpp"

#include "support/cpus.hpp"
#include "support/text.hpp"

#include <cerrno>
#include <csignal>
#include <format>
#include <fstream>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace forkwise {
namespace {

/// Takes on all that the program is to inherit. Returns false, with errno set, if it cannot.
bool settle(const Invocation &invocation) {
    std::signal(SIGXFSZ, SIG_DFL);
    for (const auto &[name, value] : invocation.environment)
        value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    return (invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0) &&
           (invocation.cpus.empty() || confine_to(invocation.cpus));
}

/// vfork copies no page tables, so what the start adds to the program's time is small and steady.
pid_t start(char *const *words, volatile int &error) {
    sigset_t none;
    sigemptyset(&none);
    // NOLINTNEXTLINE(bugprone-unsafe-functions): posix_spawn cannot ask to die with its parent
    const pid_t program = vfork();
    if (program == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &none, nullptr);
        execvp(words[0], words);
        error = errno;
        _exit(EXIT_FAILURE);
    }
    if (program < 0) error = errno;
    return program;
}

/// Until it ends or SIGTERM comes. It is left unreaped, so that its number cannot be reused yet.
void wait_for(pid_t program) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    for (;;) {
        siginfo_t ended = {};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == program) return;
        if (ended.si_pid != 0)
            waitpid(ended.si_pid, nullptr, 0);
        else if (sigwaitinfo(&awaited, nullptr) == SIGTERM)
            return;
    }
}

/// Returns whether there was one that could be killed.
bool kill_children() {
    bool killed = false;
    std::error_code unreadable;
    for (const fs::path &process : fs::directory_iterator("/proc", unreadable))
        if (const auto id = parse_number<pid_t>(process.filename().string());
            id && parse_number<pid_t>(trim(line_after(process / "status", "PPid:"))) == getpid())
            killed |= kill(*id, SIGKILL) == 0;
    return killed;
}

/// Those that left the program's group. Each one's own children become ours in turn.
void kill_orphans() {
    for (pid_t ended; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;)
        if (ended == 0 && (!kill_children() || wait(nullptr) < 0)) return;
}

double nanoseconds(const timeval &time) {
    return double(time.tv_sec) * 1e9 + double(time.tv_usec) * 1e3;
}

KeeperReport run(const Invocation &invocation) {
    if (!settle(invocation)) return {errno};
    Strings arguments = invocation.arguments;
    std::vector<char *> words = mapped(arguments, [](std::string &word) { return word.data(); });
    words.push_back(nullptr);

    KeeperReport report;
    const Stopwatch stopwatch;
    const pid_t program = start(words.data(), report.start_error);
    if (program < 0) return report;
    wait_for(program);
    report.usage.wall_ns = stopwatch.seconds() * 1e9;
    double ran_ns = 0;
    std::ifstream(std::format("/proc/{}/schedstat", program)) >> ran_ns >> report.usage.waited_ns;

    kill(-program, SIGKILL);
    kill(program, SIGKILL); // In case it left its group.
    rusage used = {};
    wait4(program, &report.wait_status, 0, &used);
    report.usage.cpu_ns = nanoseconds(used.ru_utime) + nanoseconds(used.ru_stime);
    kill_orphans();
    return report;
}

} // namespace

void keep(const Invocation &invocation, pid_t parent, int report_descriptor) {
    // Neither a signal to the parent's group nor one to all of its name must reach the keeper.
    setpgid(0, 0);
    prctl(PR_SET_NAME, "fw-keeper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    try {
        const KeeperReport report = run(invocation);
        _exit(write(report_descriptor, &report, sizeof report) < 0);
    } catch (...) {
        _exit(EXIT_FAILURE); // Unwinding would run the parent's destructors in this copy.
    }
}

} // namespace forkwise

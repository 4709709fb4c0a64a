#include "support/process.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace forkwise {
namespace {

constexpr int reply_descriptor = 3;
constexpr std::size_t kept_output_bytes = 4 << 20;
constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t received_stop = 0;

void handle(int signal, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
}

[[noreturn]] void throw_start_error() {
    throw RunError(fmt::format("cannot start a process: {}", std::strerror(errno)));
}

/// Holds back the signals that end a wait, so that none slips in between a check and the wait.
class HeldSignals {
public:
    HeldSignals() {
        handle(SIGCHLD, [](int) {}); // Only a signal with a handler interrupts ppoll.
        sigset_t held;
        sigemptyset(&held);
        sigaddset(&held, SIGCHLD);
        for (int signal : stop_signals) sigaddset(&held, signal);
        sigprocmask(SIG_BLOCK, &held, &before_);
    }
    ~HeldSignals() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_;
};

/// A pipe from the child, and the text that has come through it.
struct Capture {
    Descriptor parent_end, child_end;
    std::string text;

    Capture() {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) throw_start_error();
        parent_end = Descriptor(ends[0]);
        Descriptor low_end(ends[1]);
        // Moved above the numbers that the child assigns, so that dup2 overwrites no pipe.
        child_end = Descriptor(fcntl(ends[1], F_DUPFD_CLOEXEC, reply_descriptor + 1));
        if (!child_end || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) throw_start_error();
    }

    /// A pipe holds at most one block, so one read after the child's end gets all the rest.
    void read_block() {
        if (!parent_end) return;
        char block[1 << 16];
        ssize_t count = read(parent_end.number(), block, sizeof block);
        if (count == 0) parent_end = Descriptor();
        if (count > 0) text.append(block, count);
        if (text.size() > 2 * kept_output_bytes) text.erase(0, text.size() - kept_output_bytes);
    }
};

struct Captures {
    Capture output, reply, start_error;
};

[[noreturn]] void become(const Invocation &invocation, const Captures &captures, pid_t parent) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL); // Even kill -9 of the parent leaves no child behind.
    if (getppid() != parent) _exit(EXIT_FAILURE);
    handle(SIGXFSZ, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);

    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(captures.output.child_end.number(), STDOUT_FILENO);
    dup2(captures.output.child_end.number(), STDERR_FILENO);
    dup2(captures.reply.child_end.number(), reply_descriptor);

    std::vector<char *> words;
    words.reserve(invocation.arguments.size() + 1);
    for (const std::string &word : invocation.arguments)
        words.push_back(const_cast<char *>(word.c_str()));
    words.push_back(nullptr);
    if (invocation.folder.empty() || chdir(invocation.folder.c_str()) == 0)
        execvp(words[0], words.data());
    dprintf(captures.start_error.child_end.number(), "%d", errno);
    _exit(EXIT_FAILURE);
}

/// Leaves the child unreaped, so that its process group's number cannot be reused yet.
bool has_ended(pid_t child) {
    siginfo_t info = {};
    waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid == child;
}

/// Collects output until the child ends or a stop signal arrives. False if time ran out first.
bool watch(pid_t child, Captures &captures, double timeout_s) {
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    sigset_t none;
    sigemptyset(&none);
    while (!received_stop && !has_ended(child)) {
        double left_s = timeout_s - std::chrono::duration<double>(Clock::now() - start).count();
        if (left_s <= 0) return false;
        auto whole_s = static_cast<time_t>(left_s);
        timespec left = {whole_s, static_cast<long>((left_s - double(whole_s)) * 1e9)};
        pollfd pipes[] = {{captures.output.parent_end.number(), POLLIN, 0},
                          {captures.reply.parent_end.number(), POLLIN, 0}};
        ppoll(pipes, std::size(pipes), &left, &none);
        captures.output.read_block();
        captures.reply.read_block();
    }
    return true;
}

} // namespace

std::string Completion::ending() const {
    if (end == End::exited) return fmt::format("exited with status {}", code);
    if (end == End::signalled)
        return fmt::format("killed by signal {} ({})", code, strsignal(code));
    if (end == End::timed_out) return "timed out";
    return fmt::format("could not be started: {}", std::strerror(code));
}

Completion run_process(const Invocation &invocation) {
    HeldSignals held;
    if (received_stop) throw Interrupted{received_stop};
    Captures captures;
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0) throw_start_error();
    if (child == 0) become(invocation, captures, parent);
    setpgid(child, child); // As in the child: whichever runs first, the group exists from here on.
    const std::array all = {&captures.output, &captures.reply, &captures.start_error};
    for (Capture *capture : all) capture->child_end = Descriptor();

    const bool in_time = watch(child, captures, invocation.timeout_s);
    kill(-child, SIGKILL);
    kill(child, SIGKILL); // In case it left its group.
    int status = 0;
    waitpid(child, &status, 0);
    if (received_stop) throw Interrupted{received_stop};
    for (Capture *capture : all) capture->read_block();

    auto ended = [&](Completion::End end, int code) {
        return Completion{end, code, captures.output.text, captures.reply.text};
    };
    if (!captures.start_error.text.empty())
        return ended(Completion::End::not_started, std::stoi(captures.start_error.text));
    if (!in_time) return ended(Completion::End::timed_out, 0);
    if (WIFSIGNALED(status)) return ended(Completion::End::signalled, WTERMSIG(status));
    return ended(Completion::End::exited, WEXITSTATUS(status));
}

void catch_stop_signals() {
    for (int signal : stop_signals) {
        struct sigaction inherited = {};
        sigaction(signal, nullptr, &inherited);
        const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
        if (!under_nohup) handle(signal, [](int number) { received_stop = number; });
    }
}

void pause_for(double seconds) {
    poll(nullptr, 0, static_cast<int>(seconds * 1000));
    if (received_stop) throw Interrupted{received_stop};
}

} // namespace forkwise

#include "support/process.hpp"

#include "support/error.hpp"
#include "support/keeper.hpp"
#include "support/text.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace forkwise {
namespace {

constexpr int reply_descriptor = 3;
constexpr std::size_t kept_output_bytes = 4 << 20, flood_bytes = 256 << 20;
constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t received_stop = 0;

void handle(int signal, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
}

[[noreturn]] void throw_start_error() {
    throw RunError(std::format("cannot start a process: {}", std::strerror(errno)));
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
    std::size_t kept_bytes, all_bytes = 0;

    explicit Capture(std::size_t most_bytes) : kept_bytes(most_bytes) {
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
        if (count > 0) text.append(block, count), all_bytes += count;
        if (text.size() > 2 * kept_bytes) text.erase(0, text.size() - kept_bytes);
    }
};

struct Captures {
    Capture output{kept_output_bytes}, reply{flood_bytes}, report{sizeof(KeeperReport)};
};

void redirect(const Invocation &invocation, const Captures &captures) {
    const int output = captures.output.child_end.number();
    const int reply = captures.reply.child_end.number();
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(invocation.output_is_reply ? reply : output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(reply, reply_descriptor);
}

bool has_ended(pid_t child) {
    siginfo_t info = {};
    waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid == child;
}

/// Collects output until the child ends or a stop signal arrives, or else says why it gave up.
std::optional<Completion::End> watch(pid_t child, Captures &captures, double timeout_s) {
    const Stopwatch stopwatch;
    sigset_t none;
    sigemptyset(&none);
    while (!received_stop && !has_ended(child)) {
        const double left_s = timeout_s - stopwatch.seconds();
        if (left_s <= 0) return Completion::End::timed_out;
        if (captures.output.all_bytes + captures.reply.all_bytes > flood_bytes)
            return Completion::End::flooded;
        auto whole_s = static_cast<time_t>(left_s);
        timespec left = {whole_s, static_cast<long>((left_s - double(whole_s)) * 1e9)};
        pollfd pipes[] = {{captures.output.parent_end.number(), POLLIN, 0},
                          {captures.reply.parent_end.number(), POLLIN, 0}};
        ppoll(pipes, std::size(pipes), &left, &none);
        captures.output.read_block();
        captures.reply.read_block();
    }
    return std::nullopt;
}

} // namespace

Strings folders_in(const char *variable) {
    const char *value = std::getenv(variable);
    return value ? split(value, ':') : Strings();
}

std::string Completion::ending() const {
    if (end == End::exited) return std::format("exited with status {}", code);
    if (end == End::signalled)
        return std::format("killed by signal {} ({})", code, strsignal(code));
    if (end == End::timed_out) return "timed out";
    if (end == End::flooded)
        return std::format("was stopped after {} MB of output", flood_bytes >> 20);
    return std::format("could not be started: {}", std::strerror(code));
}

Completion run_process(const Invocation &invocation) {
    HeldSignals held;
    if (received_stop) throw Interrupted{received_stop};
    Captures captures;
    const pid_t parent = getpid();
    const pid_t keeper = fork();
    if (keeper < 0) throw_start_error();
    if (keeper == 0) {
        redirect(invocation, captures);
        keep(invocation, parent, captures.report.child_end.number());
    }
    const std::array all = {&captures.output, &captures.reply, &captures.report};
    for (Capture *capture : all) capture->child_end = Descriptor();

    const auto given_up = watch(keeper, captures, invocation.timeout_s);
    kill(keeper, SIGTERM);
    KeeperReport report;
    waitpid(keeper, &report.wait_status, 0); // This status stands if the keeper was killed.
    if (received_stop) throw Interrupted{received_stop};
    for (Capture *capture : all) capture->read_block();
    if (captures.report.text.size() == sizeof report)
        std::memcpy(&report, captures.report.text.data(), sizeof report);

    auto ended = [&](Completion::End end, int code) {
        return Completion{end, code, std::move(captures.output.text),
                          std::move(captures.reply.text), report.usage};
    };
    const int status = report.wait_status;
    if (report.start_error != 0) return ended(Completion::End::not_started, report.start_error);
    if (given_up) return ended(*given_up, 0);
    if (WIFSIGNALED(status)) return ended(Completion::End::signalled, WTERMSIG(status));
    return ended(Completion::End::exited, WEXITSTATUS(status));
}

Completion run_tool(const Invocation &invocation) {
    Completion tool = run_process(invocation);
    if (tool.succeeded()) return tool;
    throw RunError(std::string(trim(std::format("`{}` {}\n{}", shell_command(invocation.arguments),
                                                tool.ending(), tool.output))));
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
    poll(nullptr, 0, int(seconds * 1000));
    if (received_stop) throw Interrupted{received_stop};
}

} // namespace forkwise

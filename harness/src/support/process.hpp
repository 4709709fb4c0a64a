#pragma once

#include "support/collections.hpp"
#include "support/files.hpp"

#include <chrono>
#include <cmath>
#include <map>
#include <optional>

namespace forkwise {

/// Changes to the environment. A variable without a value is unset.
using Environment = std::map<std::string, std::optional<std::string>>;

/// The folders in a variable such as PATH.
Strings folders_in(const char *variable);

/// A program to run. No shell is involved, so every argument stays text.
struct Invocation {
    Strings arguments;    ///< The first is the program, searched for in PATH.
    fs::path folder = {}; ///< Where it runs; empty for the current folder.
    double timeout_s = 3600;
    Environment environment = {};
    std::vector<unsigned> cpus = {}; ///< All that it may use; empty for ours.
    bool output_is_reply = false;    ///< Standard output goes with file descriptor 3.
};

/// What a program took, from just before its start to its end.
struct Usage {
    double wall_ns = 0;
    double cpu_ns = 0;      ///< With the children that it waited for.
    double waited_ns = NAN; ///< Of its first thread: runnable, but without a CPU.
};

struct Completion {
    enum class End { exited, signalled, timed_out, flooded, not_started };
    End end = End::exited;
    int code = 0;       ///< The exit status, the signal, or the errno that kept it from starting.
    std::string output; ///< Standard output and error together; of more than 4 MB, the tail.
    std::string reply;  ///< What it wrote to file descriptor 3.
    Usage usage = {};

    bool succeeded() const { return end == End::exited && code == 0; }
    /// How it ended, such as "killed by signal 11 (Segmentation fault)".
    std::string ending() const;
};

/// Thrown by run_process once a stop signal has arrived and the child is gone.
struct Interrupted {
    int signal;
};

/// Runs the program to its end, in a process group of its own. Nothing that it starts outlives the
/// call, or this process. It is killed once it has written more than 256 MB.
Completion run_process(const Invocation &invocation);

/// The same, but throws a RunError with all that it said unless it succeeds.
Completion run_tool(const Invocation &invocation);

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// From now on SIGINT, SIGTERM and SIGHUP make run_process throw Interrupted.
void catch_stop_signals();

/// Sleeps, and like run_process throws Interrupted after a stop signal.
void pause_for(double seconds);

} // namespace forkwise

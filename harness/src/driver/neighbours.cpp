#include "driver/neighbours.hpp"

#include "support/error.hpp"

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace forkwise {
namespace {

[[noreturn]] void spin(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    for (volatile bool forever = true;;) (void)forever;
}

} // namespace

const Parameter &busy_neighbours_parameter() {
    static const Parameter parameter = {
        "busy_neighbours", "how many other processes spin on the same CPUs", "0", {}, {0, 0, 1024}};
    return parameter;
}

BusyNeighbours::BusyNeighbours(CellKey &key) {
    const auto given = key.params.extract(busy_neighbours_parameter().name);
    const pid_t parent = getpid();
    for (int left = given ? std::stoi(given.mapped()) : 0; left > 0; --left) {
        const pid_t process = fork();
        if (process == 0) spin(parent);
        if (process < 0) {
            const std::string cause = std::strerror(errno);
            stop();
            throw RunError("cannot start a busy neighbour: " + cause);
        }
        processes_.push_back(process);
    }
}

void BusyNeighbours::stop() {
    for (pid_t process : processes_) kill(process, SIGKILL);
    for (pid_t process : processes_) waitpid(process, nullptr, 0);
}

} // namespace forkwise

#pragma once

#include <string>

namespace forkwise {

/// Shows on standard error how far a stage is: a bar on a terminal, and plain lines in a log.
class Progress {
public:
    explicit Progress(std::string stage);
    Progress(const Progress &) = delete;
    ~Progress();

    struct State {
        int round, rounds;
        double spent_s, left_s;
    };
    void show(const State &state);

    /// Prints a line that stays.
    void note(const std::string &line);

private:
    void erase_bar();

    std::string stage_;
    bool on_terminal_;
    bool bar_shown_ = false;
    double next_update_s_ = 0;
};

} // namespace forkwise

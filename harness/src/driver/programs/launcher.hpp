// What commands and Google Benchmark executables have in common.
#pragma once

#include "driver/programs/programs.hpp"

#include <set>

namespace forkwise {

class Launcher {
public:
    Launcher(const ProgramOptions &options, std::vector<std::string> axes, Site site);

    /// Takes note of the text's placeholders. Throws InputError for one that can have no value.
    void admit(const std::string &flag, const std::string &text);
    /// Admits a command line and splits it into words, or hands it to the shell if that was asked.
    std::vector<std::string> admit_words(const std::string &flag, const std::string &line);

    bool uses(const std::string &placeholder) const { return used_.count(placeholder) != 0; }

    /// A workload with an axis for each placeholder. Throws InputError if an axis has none.
    Workload workload(const std::string &name) const;

    static std::string fill(const std::string &text, const Request &request);
    Invocation invocation(const std::vector<std::string> &words, const Request &request,
                          const std::vector<unsigned> &cpus) const;

    const std::vector<std::string> &words() const { return words_; }

private:
    std::vector<std::string> axes_, words_;
    Site site_;
    bool shell_;
    std::map<std::string, std::string> environment_;
    std::set<std::string> used_;
};

/// A sample with the placement and disturbance of a program that has run, or with why it failed.
Reply reply_for(const Completion &program, const Invocation &invocation);

} // namespace forkwise

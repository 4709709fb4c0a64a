// Programs that know nothing of forkwise, as sources of samples.
#pragma once

#include "driver/protocol.hpp"
#include "support/process.hpp"

#include <functional>
#include <memory>
#include <set>

namespace forkwise {

/// Where programs run. One side of a comparison has its own folder, and its own version of a path.
struct Site {
    fs::path folder = {};
    std::function<std::string(const std::string &)> own_version = [](const std::string &word) {
        return word;
    };
};

/// What commands and Google Benchmark executables have in common.
class Programs {
public:
    virtual ~Programs() = default;

    /// Their workloads, and as schedulers the arms that run them.
    const Catalog &catalog() const { return catalog_; }

    /// Whether a cell's threads are passed on to the program. It is confined to them in any case.
    bool takes_threads() const { return used_.contains("threads"); }

    /// All the words of their command lines, as they are at this site.
    const Strings &words() const { return words_; }

    /// Takes one sample on these CPUs, or on all if there are none.
    virtual Reply ask(const Request &request, const std::vector<unsigned> &cpus) = 0;

protected:
    Programs(const ProgramOptions &options, Strings axes, Site site);

    /// Takes note of the text's placeholders. Throws InputError for one that can have no value.
    void admit(const std::string &flag, const std::string &text);
    /// Admits a command line and splits it into words, or hands it to the shell if that was asked.
    Strings admit_words(const std::string &flag, const std::string &line);
    /// A workload with an axis for each placeholder. Throws InputError if an axis has none.
    Workload workload_named(const std::string &name) const;

    static std::string fill(const std::string &text, const Request &request);
    Invocation invocation_of(const Strings &words, const Request &request,
                             const std::vector<unsigned> &cpus) const;
    /// A sample with the placement and disturbance of a program that has run, or why it failed.
    static Reply reply_for(const Completion &program, const Invocation &invocation);

    Catalog catalog_;

private:
    Strings axes_, words_;
    Site site_;
    bool shell_;
    std::map<std::string, std::string> environment_;
    std::set<std::string> used_;
};

inline const std::map<std::string, double> nanoseconds_in_unit = {
    {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};

/// Each throws InputError if the options make no sense, before anything is measured. `axes` are the
/// placeholders for which the plan has values: its parameters, and size and threshold if set.
std::unique_ptr<Programs> make_commands(const ProgramOptions &options, const Strings &axes,
                                        const Site &site);
std::unique_ptr<Programs> make_google_benchmarks(const ProgramOptions &options, const Strings &axes,
                                                 const Site &site);

} // namespace forkwise

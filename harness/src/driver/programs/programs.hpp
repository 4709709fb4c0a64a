// Programs that know nothing of forkwise, as sources of samples.
#pragma once

#include "driver/protocol.hpp"
#include "plan/program_options.hpp"
#include "support/process.hpp"

#include <functional>
#include <memory>

namespace forkwise {

/// Where programs run. One side of a comparison has its own folder, and its own version of a path.
struct Site {
    fs::path folder = {};
    std::function<std::string(const std::string &)> own_version = [](const std::string &word) {
        return word;
    };
};

class Programs {
public:
    virtual ~Programs() = default;

    /// Their workloads, and as schedulers the arms that run them.
    const Catalog &catalog() const { return catalog_; }

    /// Whether a cell's threads are passed on to the program. It is confined to them in any case.
    virtual bool takes_threads() const = 0;

    /// All the words of their command lines, as they are at this site.
    virtual const std::vector<std::string> &words() const = 0;

    /// Takes one sample on these CPUs, or on all if there are none.
    virtual Reply ask(const Request &request, const std::vector<unsigned> &cpus) = 0;

protected:
    Catalog catalog_;
};

/// Each throws InputError if the options make no sense, before anything is measured. `axes` are the
/// placeholders for which the plan has values: its parameters, and size and threshold if set.
std::unique_ptr<Programs> make_commands(const ProgramOptions &options,
                                        const std::vector<std::string> &axes, const Site &site);
std::unique_ptr<Programs> make_google_benchmarks(const ProgramOptions &options,
                                                 const std::vector<std::string> &axes,
                                                 const Site &site);

} // namespace forkwise

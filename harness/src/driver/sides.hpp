#pragma once

#include "driver/revision.hpp"
#include "driver/runners.hpp"

namespace forkwise {

/// The base and the head of a comparison, each built from its own code.
class Sides {
public:
    /// Throws InputError if a side cannot be built from nothing but its own version.
    Sides(const Revision &base, const Revision &head, const Settings &settings);

    Runners &head() { return head_.runners; }

    /// Takes a sample of the head, or for any other arm of the base.
    Reply ask(const Request &request);

    /// Records what each side runs, and leaves out the workloads that the base does not have yet.
    void complete(Run &run) const;

private:
    struct Built {
        const Revision &revision;
        Runners runners;
    };

    std::string add_workload(Built &side, const Built &other, const ModuleSource &source,
                             const std::string &name);

    void add_programs(Built &side, const Settings &settings);

    Built base_, head_;
    Strings notes_;
};

} // namespace forkwise

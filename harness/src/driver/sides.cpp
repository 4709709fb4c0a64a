#include "driver/sides.hpp"

#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace forkwise {

Sides::Sides(const Revision &base, const Revision &head, const Settings &settings)
    : base_{base, CellRunner(base.build())}, head_{head, CellRunner(head.build())} {
    for (const fs::path &file : settings.workload_files()) {
        const ModuleSource source = {file, settings.source_options, {}};
        add_workload(base_, head_, source, add_workload(head_, base_, source, ""));
    }
}

/// Returns the name that the workload has in the plan.
std::string Sides::add_workload(Built &side, const Built &other, const ModuleSource &source,
                                const std::string &name) {
    const Revision &revision = side.revision;
    const ModuleSource version = revision.version_of(source, other.revision, notes_);
    if (!revision.has_checkout()) return side.runner.add_workload(source, version, name).name;

    return at_place(revision.label(), [&] {
        std::string added;
        try {
            added = side.runner.add_workload(source, version, name).name;
        } catch (const InputError &error) {
            throw InputError(fmt::format("{}\n{}", error.what(), revision.build_hint()));
        }
        for (const fs::path &input : side.runner.inputs_of(added)) revision.require_own(input);
        return added;
    });
}

Reply Sides::ask(const Request &request) {
    return (request.key.arm == Arm::head ? head_ : base_).runner.ask(request);
}

void Sides::describe(Run &run) const {
    for (const auto &[name, side] : {std::pair("base", &base_), std::pair("head", &head_)})
        run.sides[name] = {side->revision.label(), side->revision.commit(), side->runner.digest()};
    if (!head_.revision.commit().empty()) run.user_commit = head_.revision.commit();
    for (const std::string &note : notes_)
        if (std::count(run.notes.begin(), run.notes.end(), note) == 0) run.notes.push_back(note);
}

} // namespace forkwise

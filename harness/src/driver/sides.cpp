#include "driver/sides.hpp"

#include "plan/expand.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise {

Sides::Sides(const Revision &base, const Revision &head, const Settings &settings)
    : base_{base, Runners(base.build())}, head_{head, Runners(head.build())} {
    if (settings.programs.any())
        for (Built *side : {&base_, &head_})
            at_place(side->revision.label(), [&] { add_programs(*side, settings); });
    for (const fs::path &file : settings.workload_files()) {
        const ModuleSource source = {file, settings.source_options, {}};
        add_workload(base_, head_, source, add_workload(head_, base_, source, ""));
    }
}

void Sides::add_programs(Built &side, const Settings &settings) {
    const Revision &revision = side.revision;
    side.runners.use_programs(settings, revision.site());
    if (!revision.has_checkout()) return;
    for (const std::string &folder : folders_in("LD_LIBRARY_PATH"))
        if (fs::path(folder).is_absolute() && fs::exists(folder)) revision.require_own(folder);
    const fs::path folder = revision.site().folder;
    bool names_own_file = false;
    for (const std::string &word : side.runners.words_of_programs()) {
        std::error_code no_file;
        const bool is_here = fs::exists(folder / word, no_file);
        if (is_here) revision.require_own(folder / word);
        names_own_file |= is_here && revision.holds(folder / word);
        for (const fs::path place : folders_in("PATH"))
            if (!is_here && place.is_absolute() && fs::is_regular_file(place / word, no_file))
                revision.require_own(place / word);
    }
    if (!names_own_file)
        notes_.emplace_back(
            "The command names no file of the repository, so both sides may run the "
            "same program, each in its own folder.");
}

/// Returns the name that the workload has in the plan.
std::string Sides::add_workload(Built &side, const Built &other, const ModuleSource &source,
                                const std::string &name) {
    const Revision &revision = side.revision;
    const ModuleSource version = revision.version_of(source, other.revision, notes_);
    if (!revision.has_checkout()) return side.runners.add_workload(source, name, version).name;

    return at_place(revision.label(), [&] {
        std::string added;
        try {
            added = side.runners.add_workload(source, name, version).name;
        } catch (const InputError &error) {
            throw InputError(std::format("{}\n{}", error.what(), revision.build_hint()));
        }
        for (const fs::path &input : side.runners.inputs_of(added)) revision.require_own(input);
        return added;
    });
}

Reply Sides::ask(const Request &request) {
    return (request.key.arm == Arm::head ? head_ : base_).runners.ask(request);
}

void Sides::complete(Run &run) const {
    const Strings old = mapped(base_.runners.catalog().workloads, &Workload::name);
    const auto is_new = [&](const std::string &name) { return !ranges::contains(old, name); };
    const Strings added = to_vector(views::keys(run.workloads) | views::filter(is_new));
    if (added.size() == run.workloads.size())
        throw InputError("the base has none of these: " + join(added));
    remove_cells(run.sweeps, [&](const Cell &cell) { return is_new(cell.key.workload); });
    if (!added.empty())
        run.notes.push_back("New in the head, and so not compared: " + join(added) + ".");

    for (const auto &[name, side] : {std::pair("base", &base_), std::pair("head", &head_)})
        run.sides[name] = {side->revision.label(), side->revision.commit(), side->runners.digest()};
    if (!head_.revision.commit().empty()) run.user_commit = head_.revision.commit();
    for (const std::string &note : notes_) add_once(run.notes, note);
}

} // namespace forkwise

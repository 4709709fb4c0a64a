// Which scheduler, how many threads and what threshold, in plain words.

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

using stats::Verdict;

std::string count_words(std::int64_t value) {
    return stats::format_count(double(value));
}

std::string name_of(const Candidate &one) {
    const std::string &name = one.best->key().scheduler;
    return name == default_scheduler ? name + ", the default" : name;
}

Strings rivals_judged(const Choice &choice, Verdict verdict) {
    Strings names;
    for (const Candidate &one : choice.candidates)
        if (&one != &choice.candidates[choice.reference] &&
            one.against_reference.verdict == verdict)
            names.push_back(one.best->key().scheduler);
    return names;
}

/// Names one scheduler only if it is the default, or is shown to be faster than the rest.
std::string scheduler_words(const Choice &choice) {
    const Candidate &reference = choice.candidates[choice.reference];
    const std::string &scheduler = reference.best->key().scheduler;
    const Strings faster = rivals_judged(choice, Verdict::faster),
                  open = rivals_judged(choice, Verdict::inconclusive);
    Strings ties = rivals_judged(choice, Verdict::equivalent);
    if (choice.candidates.size() == 1)
        return std::format("{} takes {}.", scheduler, interval_entry(reference.pick->time).text);
    if (faster.size() > 1)
        return std::format("use {}: each is faster than {}.", join(faster, " or "),
                           name_of(reference));
    if (faster.size() == 1)
        return std::format("use {}: it is {} than {}.", faster[0],
                           verdict_words(choice.candidates[choice.recommended].against_reference),
                           name_of(reference));
    if (ties.empty() && open.empty())
        return std::format("use {}: the others are slower.", name_of(reference));
    if (scheduler == default_scheduler)
        return std::format("use {}: {}.", name_of(reference),
                           open.empty() ? "it ties with " + listed(ties)
                                        : "no other is shown to be faster");
    ties = ties + open + Strings{scheduler};
    ranges::sort(ties, SchedulerOrder());
    return listed(ties) + (open.empty() ? " tie." : " are not shown to differ.");
}

/// For whoever runs their code on a peer today.
std::string switching_words(const Choice &choice) {
    const std::string &ours = choice.candidates[choice.reference].best->key().scheduler;
    Strings clauses;
    for (const Candidate &one : choice.candidates) {
        const std::string &peer = one.best->key().scheduler;
        if (is_own(peer) || !is_own(ours)) continue;
        const Ratio &ratio = one.against_reference;
        const std::string answer =
            ratio.verdict == Verdict::slower
                ? "yes (" + range_words(1 / ratio.value, 1 / ratio.value) + ")"
            : ratio.keeps_up() ? "no"
                               : "inconclusive";
        clauses.push_back(
            std::format("{} {}, {}", clauses.empty() ? "From" : "from", peer, answer));
    }
    return clauses.empty() ? ""
                           : "Is switching to " + ours + " worth it? " + join(clauses, "; ") + ".";
}

bool varies(const Choice &choice, std::int64_t CellKey::*axis) {
    return by(axis, choice.cells).size() > 1;
}

std::string thresholds_words(const Candidate &one) {
    const std::string finest = count_words(one.finest->key().threshold);
    return one.finest == one.coarsest
               ? finest
               : finest + " to " + count_words(one.coarsest->key().threshold);
}

std::vector<Statement> statements_of(const Analysis &analysis, const Choice &choice) {
    const Candidate &one = choice.candidates[choice.recommended];
    const std::string problem = describe(analysis, *one.best, tunable_axes(analysis, *one.best));
    if (choice.stays_serial())
        return {{std::format("Stay serial for {}: no setting is shown to beat the plain code's {}.",
                             problem, time_entry(one.speedup.candidate).text)}};
    std::vector<Statement> lines = {{std::format("For {}, {}", problem, scheduler_words(choice))}};
    const bool tried_fewer = by(&CellKey::threads, choice.cells).size() > 1;
    if (tried_fewer || analysis.run().kind == "tune")
        lines.push_back({std::format("Use {}{}.", threads_words(analysis.run(), *one.pick),
                                     tried_fewer ? ": the fewest that tie with the best" : "")});
    if (const std::string text = switching_words(choice);
        !text.empty() && analysis.info(*one.best).kind() == WorkloadInfo::Kind::file)
        lines.push_back({text});
    if (!varies(choice, &CellKey::threshold)) return lines;
    const std::string unit = analysis.info(*one.pick).threshold_unit;
    const double least = analysis.task_ns(*one.finest), most = analysis.task_ns(*one.coarsest);
    const std::string tasks =
        stats::format_time(least) + (least == most ? "" : " to " + stats::format_time(most));
    lines.push_back({std::format("Use a threshold of {}{}{}.", thresholds_words(one),
                                 is_countable(unit) ? " " + unit : "",
                                 std::isfinite(least + most) ? ", for tasks of " + tasks : "")});
    return lines;
}

Table table_of(const Analysis &analysis, const Choice &choice) {
    if (choice.candidates.size() == 1) return {};
    const Candidate &reference = choice.candidates[choice.reference];
    const bool has_thresholds = varies(choice, &CellKey::threshold);
    Table table{has_thresholds
                    ? std::format("Each at its best. Good thresholds cost at most {} more.",
                                  stats::format_minimum_margin())
                    : "Each at its best.",
                {arm_heading(analysis, *reference.best), "Good thresholds", "Threads", "Time",
                 "Speed-up", "Against " + reference.best->key().scheduler}};
    for (const Candidate &one : choice.candidates)
        table.rows.push_back(
            {one.best->key().scheduler, has_thresholds ? thresholds_words(one) : "",
             threads_entry(*one.pick), one.speedup.known() ? Entry() : time_entry(one.best),
             one.speedup.known() ? ratio_entry(stats::exactly(one.speedup.value)) : Entry(),
             &one == &reference ? "" : verdict_words(one.against_reference)});
    return table;
}

/// With nothing to choose between, the times are the answer.
Answer times_answer(const Analysis &analysis, const Topic &topic) {
    const Axes axes(analysis, topic.cases);
    Answer answer{{{axes.caption(std::format("In {}, {} ran", topic.cells[0]->topic(),
                                             counted(topic.cases.size(), "case")))}},
                  {"", axes.headings({"Time"})}};
    answer.table.add_each(topic.cases,
                          [&](const Result *one) { return axes.row(*one, {time_entry(one)}); });
    return answer;
}

Table standings_table(const std::vector<Standing> &standings, const std::string &heading,
                      const std::string &reference) {
    Table table{"The cases decided against " + reference + "; any others are inconclusive.",
                {heading, "Faster", "Ties", "Slower", "Range"}};
    return table.add_each(standings, [](const Standing &one) {
        Row row = {one.name};
        for (const Verdict verdict : {Verdict::faster, Verdict::equivalent, Verdict::slower})
            row.push_back(count_entry(double(one.count(verdict))));
        return row + Row{range_words(one.ratios.front(), one.ratios.back())};
    });
}

Answer standings_answer(const Analysis &analysis, const Topic &topic) {
    Answer answer{
        {},
        standings_table(topic.standings, arm_heading(analysis, *topic.cells[0]), topic.reference)};
    Strings ahead;
    for (const Standing &one : topic.standings)
        if (const std::size_t wins = one.count(Verdict::faster); wins > 0)
            ahead.push_back(std::format("{} in {}", one.name, wins));
    answer.lines = {{std::format(
        "In {} ({} on {}), {}.", topic.cells[0]->topic(), counted(topic.cases.size(), "case"),
        counted(topic.cases[0]->key().threads, "thread"),
        ahead.empty() ? "nothing is shown to be faster than " + topic.reference
                      : topic.reference + " is beaten by " + listed(ahead))}};
    return answer;
}

std::string sizes_words(const Tuning &tuning) {
    const CellKey &pick = tuning.pick().key();
    const CellKey &gain = tuning.smallest_gain ? tuning.smallest_gain->key() : pick;
    std::string how = gain.threshold == pick.threshold
                          ? ""
                          : " (with threshold " + count_words(gain.threshold) + ")";
    if (gain.scheduler != pick.scheduler || gain.threads != pick.threads)
        how += std::format(" (tried as {} on {})", gain.scheduler, counted(gain.threads, "thread"));
    if (tuning.unclear)
        return std::format("It gains{} at size {}; at {} the machine was too noisy to tell.", how,
                           count_words(gain.size), count_words(tuning.unclear->key().size));
    if (tuning.largest_loss &&
        tuning.largest_loss->key().size < next_size_down(gain.size, pick.size))
        return std::format("It breaks even between sizes {} and {}{}.",
                           count_words(tuning.largest_loss->key().size), count_words(gain.size),
                           how);
    if (tuning.largest_loss)
        return std::format("Stay serial below size {}{}; {} showed no gain.",
                           count_words(gain.size), how,
                           count_words(tuning.largest_loss->key().size));
    if (tuning.smallest_gain)
        return std::format("It still gains{} at size {}, the smallest tried.", how,
                           count_words(gain.size));
    return "Smaller sizes were not measured.";
}

std::string pool_options(const CellKey &key) {
    std::string constant = escaped(key.scheduler, {{'-', "_"}});
    for (char &letter : constant) letter = char(std::toupper(static_cast<unsigned char>(letter)));
    return std::format("fw_pool_options options = {{.scheduler = FW_{}, .threads = {}}};", constant,
                       key.threads);
}

Table finalists_table(const Analysis &analysis, const Tuning &tuning) {
    const Results &cells = tuning.choice.cells;
    const Result *pick = tuning.advises() ? &tuning.pick() : nullptr;
    const Axes axes(analysis, cells);
    Table table{axes.caption(std::format("Of {} tried, with 95% intervals",
                                         counted(tuning.cells_tried, "setting"))),
                axes.headings({"Time", "Speed-up", "Against the pick"})};
    for (const Result *cell : cells)
        table.rows.push_back(axes.row(
            *cell, {time_entry(cell), ratio_entry(analysis.speedup(*cell).times(1)),
                    cell == pick ? "the pick" : verdict_words(analysis.ratio(cell, pick))}));
    return table;
}

} // namespace

Answer advice_on(const std::vector<Standing> &departures) {
    Strings better, mixed, worse, alike;
    for (const Standing &one : departures) {
        const bool wins = one.count(Verdict::faster) > 0, loses = one.count(Verdict::slower) > 0;
        (wins ? loses ? mixed : better : loses ? worse : alike).push_back(one.name);
    }
    Answer answer{{}, standings_table(departures, "Setting", "the default")};
    const auto say = [&](const char *lead, const Strings &names) {
        if (!names.empty()) answer.lines.push_back({lead + listed(names) + "."});
    };
    if (better.empty() && mixed.empty() && !departures.empty())
        answer.lines = {{"Keep the defaults: no value is shown to be faster."}};
    say("Faster than the default in some cases, and slower in none: ", better);
    say("Faster in some cases, and slower in others: ", mixed);
    say("Slower in some cases, and faster in none: ", worse);
    say("Not shown to differ: ", alike);
    return answer;
}

Section departures(const Findings &findings) {
    Section section{departures_title};
    const Answer advice = advice_on(findings.departures);
    section.add(Depth::brief, join(mapped(advice.lines, &Statement::text), " "));
    section.add(Depth::brief, advice.table);
    return section;
}

Answer advice_on(const Analysis &analysis, const Topic &topic) {
    const Doubt doubt = topic.choice ? topic.choice->doubt : doubt_about(topic.cells);
    if (analysis.run().kind != "run") return {};
    if (doubt != Doubt::none) return {{{doubt_words(doubt)}}};
    if (topic.choice && !topic.choice->candidates.empty())
        return {statements_of(analysis, *topic.choice), table_of(analysis, *topic.choice)};
    if (topic.cases.empty()) return {};
    return topic.standings.empty() ? times_answer(analysis, topic)
                                   : standings_answer(analysis, topic);
}

Answer advice_on(const Analysis &analysis, const Tuning &tuning, const Findings &findings,
                 Section &finalists) {
    const Choice &choice = tuning.choice;
    finalists.add(Depth::brief, finalists_table(analysis, tuning));
    if (!tuning.advises())
        return {{{choice.doubt == Doubt::none
                      ? "No setting ran correctly, so there is nothing to advise."
                      : doubt_words(choice.doubt)}}};
    Answer answer{statements_of(analysis, choice)};
    std::vector<Statement> &lines = answer.lines;
    if (choice.doubt == Doubt::too_few_rounds)
        lines.insert(lines.begin(),
                     {"This is a first guess: give a larger --budget to confirm it."});
    if (choice.stays_serial()) return answer;
    const Result &pick = tuning.pick();
    if (!varies(choice, &CellKey::threshold) && pick.key().threshold != 0 &&
        !analysis.info(pick).threshold_is_duration())
        lines.push_back({"Use a threshold of " + count_words(pick.key().threshold) + "."});
    const bool is_foreign = analysis.info(pick).is_program();
    if (const Ratio speedup = analysis.speedup(pick); speedup.known())
        lines.push_back({std::format("The speed-up is {}.{}", stats::format_ratio(speedup),
                                     is_foreign ? "" : " " + sizes_words(tuning))});
    if (const std::string why = excess_words(findings, {&pick}); !why.empty())
        lines.push_back({why});
    if (!is_foreign) lines.push_back({pool_options(pick.key())});
    return answer;
}

} // namespace forkwise::report

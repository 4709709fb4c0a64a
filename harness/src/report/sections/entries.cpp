#include "report/sections/entries.hpp"

#include "report/document/text.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <format>

namespace forkwise::report {
namespace {

using stats::Verdict;

constexpr const char *fresh_mark = "†";

std::string times_words(double ratio) {
    return stats::format_number(std::max(ratio, 1 / ratio)) +
           (ratio < 1 ? " times faster" : " times slower");
}

} // namespace

Entry count_entry(double count) {
    return {stats::format_count(count), count};
}

Entry time_entry(double nanoseconds) {
    return {stats::format_time(nanoseconds), nanoseconds};
}

Entry threads_entry(const Result &result) {
    const int threads = result.key().threads;
    return {std::format("{}{}", threads, result.oversubscribed ? "*" : ""), double(threads)};
}

Entry time_entry(const Result *result) {
    if (result == nullptr) return time_entry(NAN);
    if (!result->time.known()) return outcome_of(*result);
    return {(result->disturbed ? "~" : "") + stats::format_time(result->time.value),
            result->time.value};
}

Entry interval_entry(const stats::Estimate &time) {
    return {stats::format_time(time.value) + stats::format_interval(time, stats::format_time),
            time.value};
}

Entry ratio_entry(const stats::Estimate &ratio) {
    const bool bare = ratio.known() && !ratio.bounded();
    return {bare ? stats::format_number(ratio.value) + "x" : stats::format_ratio(ratio),
            ratio.value};
}

Entry ratio_entry(const Ratio &ratio) {
    Entry entry = ratio_entry(static_cast<const stats::Estimate &>(ratio));
    if (ratio.confirmed) entry.text += fresh_mark;
    return entry;
}

std::string verdict_words(const Ratio &ratio) {
    if (!ratio.known()) return stats::format_number(NAN);
    if (ratio.verdict == Verdict::equivalent) return "ties";
    return ratio.verdict == Verdict::inconclusive ? "inconclusive" : times_words(ratio.value);
}

Entry verdict_entry(const Ratio &ratio) {
    if (!ratio.known()) return ratio_entry(ratio);
    if (ratio.verdict == Verdict::equivalent || ratio.verdict == Verdict::inconclusive)
        return {verdict_words(ratio) + ": " + ratio_entry(ratio).text, ratio.value};
    const stats::Estimate factor = ratio.value < 1 ? ratio.inverse() : ratio.times(1);
    return {verdict_words(ratio) + stats::format_interval(factor) +
                (ratio.confirmed ? fresh_mark : ""),
            ratio.value};
}

std::string range_words(double least, double most) {
    if (times_words(least) == times_words(most)) return times_words(most);
    if (least >= 1) return stats::format_number(least) + " to " + times_words(most);
    if (most < 1) return stats::format_number(1 / most) + " to " + times_words(least);
    return times_words(least) + " to " + times_words(most);
}

std::string outcome_of(const Result &result) {
    return result.cell->samples.empty() ? "not run" : to_string(result.status);
}

std::string listed(const Strings &items) {
    if (items.size() < 2) return join(items);
    return join({items.begin(), items.end() - 1}) + " and " + items.back();
}

std::vector<Border> borders_of(const Run &run, const Result &like) {
    const Cpus cpus = run.machine.cpus();
    std::vector<Border> borders;
    if (like.key().pin == "compact" && cpus.socket < cpus.physical)
        borders.push_back({double(cpus.socket), "2nd socket"});
    if (like.key().pin != "none" && cpus.physical < cpus.usable)
        borders.push_back({double(cpus.physical), "SMT"});
    return borders;
}

std::string threads_words(const Run &run, const Result &result) {
    const int threads = result.key().threads;
    std::string reach = result.oversubscribed ? "*" : "";
    for (const Border &border : borders_of(run, result))
        if (threads > border.x && !result.oversubscribed) reach = " (with " + border.label + ")";
    return counted(threads, "thread") + reach;
}

std::string doubt_words(Doubt doubt) {
    switch (doubt) {
    case Doubt::unverified:
        return "No advice: the results are unverified, so a fast time may be a wrong one. Give the "
               "workload an expected answer or a check.";
    case Doubt::busy:
        return "No advice: the machine was busy, and other processes took CPUs from the samples. "
               "Stop them, or choose idle CPUs with taskset, and run again.";
    case Doubt::unsteady:
        return "No advice: the threads gained much in some rounds and nothing in others, as when a "
               "virtual machine's CPUs share a core. Measure for longer, or on a steadier machine.";
    case Doubt::too_few_rounds:
        return std::format("No advice: it takes {} rounds to tell a difference from noise. Give "
                           "more --rounds or a larger --budget.",
                           stats::rounds_needed(stats::default_alpha));
    case Doubt::none:
        break;
    }
    return "";
}

void add_finding(Section &section, const Results &cells, const std::string &sentence) {
    const Doubt doubt = doubt_about(cells);
    const bool withheld = doubt == Doubt::busy || doubt == Doubt::unverified;
    if (!withheld || section.blocks.empty())
        section.add(Depth::brief, withheld ? doubt_words(doubt) : sentence);
}

std::string noise_words(const Analysis &analysis, const Results &cells) {
    std::set<double> noises;
    for (const Result *cell : cells)
        for (const Phase phase : {Phase::screen, Phase::confirm})
            if (const auto noise = analysis.noise(*cell, phase); noise && !cell->oversubscribed)
                noises.insert(*noise);
    if (noises.empty())
        return "No control measured the noise of these cells, so the margin is " +
               stats::format_minimum_margin() + ".";
    const auto span = [](double least, double most) {
        const std::string from = stats::format_percent(least), to = stats::format_percent(most);
        return from == to ? to : from + " to " + to;
    };
    const double least = *noises.begin(), most = *noises.rbegin();
    return std::format("Among these cells, identical ones agree to within {}, so the margin is {}.",
                       span(least, most), span(stats::margin_for(least), stats::margin_for(most)));
}

} // namespace forkwise::report

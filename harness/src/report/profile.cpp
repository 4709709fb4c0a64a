#include "report/profile.hpp"

#include "analysis/select.hpp"
#include "report/document/text.hpp"
#include "report/sections/axes.hpp"
#include "report/sections/entries.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/trends.hpp"
#include "stats/format.hpp"

#include <nlohmann/json.hpp>

#include <format>

namespace forkwise::report {
namespace {

using Json = nlohmann::json;

constexpr int most_projected_cores = 256;

double number_at(const Json &object, const char *name) {
    const auto found = object.find(name);
    return found != object.end() && found->is_number() ? found->get<double>() : NAN;
}

struct TaskGraph {
    double work_ns;
    double span_ns;

    bool known() const { return work_ns > 0 && span_ns > 0; }
    double parallelism() const { return work_ns / span_ns; }
    /// No schedule beats the work shared out evenly, or the span.
    double at_most(double cores) const { return std::min(cores, parallelism()); }
    /// A greedy schedule takes no longer than those two added (Graham and Brent).
    double at_least(double cores) const {
        return std::max(1.0, work_ns / (work_ns / cores + span_ns));
    }
};

struct Activity {
    double working_ns = 0, searching_ns = 0, asleep_ns = 0;

    void add(const Json &worker) {
        working_ns += number_at(worker, "working_ns");
        searching_ns += number_at(worker, "searching_ns");
        asleep_ns += number_at(worker, "asleep_ns");
    }
    std::string share(double part_ns) const {
        return stats::format_percent(part_ns / (working_ns + searching_ns + asleep_ns));
    }
    Entry entry(double part_ns) const {
        return {std::format("{} ({})", stats::format_time(part_ns), share(part_ns)), part_ns};
    }
};

void add_workers(Section &section, std::string &finding, const Json &workers) {
    Table table{"Where each worker's time went.", {"Worker", "Working", "Searching", "Asleep"}};
    Activity all;
    for (const Json &worker : workers) {
        Activity own;
        own.add(worker);
        all.add(worker);
        table.rows.push_back({count_entry(double(table.rows.size())), own.entry(own.working_ns),
                              own.entry(own.searching_ns), own.entry(own.asleep_ns)});
    }
    if (workers.empty()) return;
    finding += std::format(
        " The workers spent {} of their time working, {} searching and {} asleep.",
        all.share(all.working_ns), all.share(all.searching_ns), all.share(all.asleep_ns));
    section.add(Depth::brief, std::move(table));
}

Table figures_table(const Result &result, const Json &reply, const TaskGraph &graph) {
    Table table{"", {"Figure", "Value", "Meaning"}};
    const auto add = [&table](const char *name, Entry value, const char *meaning) {
        if (!std::isnan(value.number)) table.rows.push_back({name, std::move(value), meaning});
    };
    const Json counters = reply.value("counters", Json::object());
    const double megabytes = number_at(counters, "peak_rss_kb") / 1024;
    add("time", time_entry(&result), "of one run without the profiler");
    add("profiled time", time_entry(number_at(reply, "wall_ns")), "of the run on the timeline");
    add("work", time_entry(graph.work_ns), "all the tasks' time added up");
    add("span", time_entry(graph.span_ns), "the longest chain of tasks that wait for each other");
    add("parallelism", {stats::format_number(graph.parallelism()), graph.parallelism()},
        "work over span");
    add("steals", count_entry(number_at(counters, "steals")), "tasks taken from another worker");
    add("lock waits", count_entry(number_at(counters, "lock_waits")),
        "times a lock was found held");
    add("queue depth", count_entry(number_at(counters, "queue_peak")), "the most tasks waiting");
    add("peak memory", {stats::format_number(megabytes) + " MiB", megabytes}, "resident");
    return table;
}

/// `series` is the profiled cell at each thread count that was timed.
void add_projection(Section &section, const Analysis &analysis, const Results &series,
                    const TaskGraph &graph) {
    Table table{"The speed-up that work and span allow. This is a projection: it leaves out the "
                "cost of scheduling and the limits of memory.",
                {"Cores", "Projected at least", "Projected at most", "Measured"}};
    LinePlot plot = speedup_plot(analysis, series);
    plot.heading = {"projection " + series[0]->key().workload, "Measured and projected speed-up",
                    describe(analysis, *series[0], axis::threads | axis::scheduler) +
                        "; the dashed bounds are a projection from work and span"};
    plot.x = {"Cores"};
    plot.guides = {{"projection: at most", {}}, {"projection: at least", {}}};
    plot.shaded_from = analysis.run().machine.usable_cpus;
    plot.shade_label = "projection only: beyond this machine's cores";

    const auto factor = [](double value) { return ratio_entry(stats::exactly(value)); };
    const auto measured = by(&CellKey::threads, series);
    for (int cores = 1; cores <= most_projected_cores; cores *= 2) {
        const auto found = measured.find(cores);
        const bool timed = found != measured.end() && !found->second[0]->oversubscribed;
        table.rows.push_back({count_entry(cores), factor(graph.at_least(cores)),
                              factor(graph.at_most(cores)),
                              timed ? ratio_entry(analysis.speedup(*found->second[0])) : Entry()});
        plot.x.ticks.emplace_back(cores, std::to_string(cores));
    }
    for (int step = 1; step <= most_projected_cores; ++step) {
        const auto cores = double(step);
        plot.guides[0].points.push_back({cores, stats::exactly(graph.at_most(cores))});
        plot.guides[1].points.push_back({cores, stats::exactly(graph.at_least(cores))});
    }
    section.add(Depth::brief, std::move(table));
    section.add(make_chart(plot));
}

std::string graph_sentence(const TaskGraph &graph) {
    if (!graph.known())
        return "there is no work and span: only the task macros, plain loops and reductions "
               "can be traced.";
    return std::format(
        "the work is {} and the span {}, so the parallelism is {}: no number of cores "
        "gives a larger speed-up.",
        stats::format_time(graph.work_ns), stats::format_time(graph.span_ns),
        stats::format_number(graph.parallelism()));
}

Section section_of(const Analysis &analysis, const Profile &profile, std::string &finding) {
    const Sweep &sweep = analysis.run().sweeps.at(0);
    const Result &result = *analysis.find(sweep, profile.key);
    Section section{describe(analysis, result)};
    if (profile.json.empty()) {
        finding = std::format("For {}, there is no profile: {}", section.title, profile.failure);
        return section;
    }

    const Json reply = Json::parse(profile.json);
    const TaskGraph graph{number_at(reply, "work_ns"), number_at(reply, "span_ns")};
    finding = std::format("For {}, {}", section.title, graph_sentence(graph));
    if (const stats::Estimate speedup = analysis.speedup(result); speedup.known())
        finding += std::format(" Without the profiler, the speed-up over plain serial code is {}.",
                               stats::format_ratio(speedup));

    section.add(Depth::brief, figures_table(result, reply, graph));
    add_workers(section, finding, reply.value("workers", Json::array()));
    for (const Results &series : groups(analysis.results(sweep), axis::threads))
        if (graph.known() && ranges::contains(series, &result))
            add_projection(section, analysis, series, graph);
    section.add(Depth::brief,
                std::format("The timeline is {}. Open it in Perfetto, at https://ui.perfetto.dev.",
                            profile.timeline));
    return section;
}

} // namespace

std::string write_profile(const Run &run, const std::vector<Profile> &profiles) {
    const Analysis analysis(run);
    Document document = document_for(analysis, "Profile: " + run.title);
    for (const Profile &profile : profiles) {
        std::string finding;
        Section &section = document.sections.emplace_back(section_of(analysis, profile, finding));
        section.blocks.insert(section.blocks.begin(), {Depth::brief, Paragraph{finding}});
        if (document.answer.lines.empty()) document.answer.lines = {{finding, section.title}};
    }
    if (profiles.size() > 1)
        document.answer.lines.push_back(
            {"This is the first of " + counted(profiles.size(), "profile") + "."});
    document.sections.push_back(excesses(analysis, findings_of(analysis).excesses));
    publish(document, run.folder, "profile");
    return to_terminal(document, true);
}

} // namespace forkwise::report

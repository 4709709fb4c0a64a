#include "analysis/history.hpp"

#include "analysis/choice.hpp"
#include "analysis/select.hpp"
#include "analysis/verdict.hpp"

namespace forkwise {
namespace {

constexpr std::size_t fewest_commits = 3, commits_remembered = 5;

std::string base_of(const Run &run) {
    return value_or(run.sides, "base").commit;
}

bool has_a_place(const Run &run) {
    if (run.user_commit.empty()) return false;
    if (run.kind != "compare") return run.kind == "run";
    return !base_of(run).empty() && base_of(run) != run.user_commit;
}

class Historian {
public:
    explicit Historian(const std::vector<const Analysis *> &analyses) {
        for (const Analysis *analysis : analyses) {
            const Run &run = analysis->run();
            if (run.kind == "compare" && add_commit(base_of(run)) && analysis != analyses[0])
                ++history_.gaps;
            add_commit(run.user_commit);
        }
        for (const Analysis *analysis : analyses)
            analysis->run().kind == "compare" ? add_comparison(*analysis) : add_run(*analysis);
    }

    History history() {
        for (std::size_t track = 0; track < history_.tracks.size(); ++track) find_changes(track);
        const auto weight = [](const Change &change) {
            return std::pair(change.commit, std::abs(std::log(change.factor.value)));
        };
        ranges::stable_sort(history_.changes, std::greater(), weight);
        return history_;
    }

private:
    bool add_commit(const std::string &commit) {
        const bool is_new = places_.try_emplace(commit, places_.size()).second;
        if (is_new) history_.commits.push_back(commit);
        return is_new;
    }

    Track &track_of(const Analysis &analysis, const Result &cell, const std::string &reference) {
        const auto [entry, is_new] =
            tracks_.try_emplace({cell.sweep->name, cell.key(), reference}, tracks_.size());
        if (is_new)
            history_.tracks.push_back(
                {nullptr, nullptr, reference, std::vector<Track::Point>(places_.size())});
        Track &track = history_.tracks[entry->second];
        track.analysis = &analysis;
        track.cell = &cell;
        return track;
    }

    void add_run(const Analysis &analysis) {
        const Run &run = analysis.run();
        for (const Sweep &sweep : run.sweeps) {
            const auto schedulers = by_scheduler(analysis.results(sweep));
            if (schedulers.empty()) continue;
            const bool uses_default =
                !schedulers.contains(serial_scheduler) && schedulers.contains(default_scheduler);
            const std::string reference =
                uses_default ? default_scheduler : schedulers.begin()->first;
            for (const Result *cell : analysis.results(sweep)) {
                const Ratio ratio = analysis.ratio(cell, analysis.on(reference, *cell));
                if (ratio.known() && cell != ratio.baseline && !cell->oversubscribed &&
                    !cell->disturbed && !ratio.baseline->disturbed)
                    track_of(analysis, *cell, reference).points[places_.at(run.user_commit)] = {
                        ratio, &run};
            }
        }
    }

    /// The head's level is the base's times their ratio. A base that is new inherits the last
    /// level.
    void add_comparison(const Analysis &analysis) {
        using State = ComparedCell::State;
        const Run &run = analysis.run();
        const std::size_t base = places_.at(base_of(run)), head = places_.at(run.user_commit);
        for (const ComparedCell &compared : judge_comparison(run).cells) {
            const Result *cell =
                analysis.find(run.sweeps[compared.sweep], compared.key.with(Arm::head));
            if (cell == nullptr || !compared.ratio.known()) continue;
            std::vector<Track::Point> &points = track_of(analysis, *cell, "").points;
            if (const auto earlier = known_before(points, base); !points[base].level.known())
                points[base] = {stats::exactly(earlier ? points[*earlier].level.value : 1), &run,
                                false};
            points[head] = {compared.ratio.times(points[base].level.value), &run};
            if (known_before(points, head) == base)
                points[head].is_change =
                    compared.state == State::slower || compared.state == State::faster;
        }
    }

    static std::optional<std::size_t> known_before(const std::vector<Track::Point> &points,
                                                   std::size_t place) {
        while (place-- > 0)
            if (points[place].level.known()) return place;
        return std::nullopt;
    }

    void find_changes(std::size_t track) {
        const std::vector<Track::Point> &points = history_.tracks[track].points;
        std::vector<std::size_t> known;
        for (std::size_t place = 0; place < points.size(); ++place)
            if (points[place].level.known()) known.push_back(place);

        std::vector<double> recent; // Since the last change.
        for (std::size_t i = 0; i < known.size(); ++i) {
            const Track::Point &point = points[known[i]];
            if (i > 0) {
                const Track::Point &previous = points[known[i - 1]];
                const double before =
                    point.is_change ? previous.level.value : stats::median(recent);
                const stats::Estimate factor = point.level.times(1 / before);
                const bool is_last = i + 1 == known.size();
                const double next =
                    is_last ? factor.value : points[known[i + 1]].level.value / before;
                if (point.is_change.value_or(lasts(factor, next))) {
                    history_.changes.push_back(
                        {track, known[i], known[i - 1], factor, point.is_change || !is_last,
                         !point.is_change &&
                             !point.run->machine.same_kind_as(previous.run->machine)});
                    recent.clear();
                }
            }
            if (recent.size() == commits_remembered) recent.erase(recent.begin());
            recent.push_back(point.level.value);
        }
    }

    /// Whether the step is beyond the margin, and the next commit stays there.
    static bool lasts(const stats::Estimate &step, double next) {
        constexpr double band = 1 + stats::minimum_margin;
        const stats::Verdict verdict = stats::judge(step, stats::minimum_margin);
        return verdict == stats::Verdict::slower
                   ? next > band
                   : verdict == stats::Verdict::faster && next < 1 / band;
    }

    History history_;
    std::map<std::string, std::size_t> places_;
    std::map<std::tuple<std::string, CellKey, std::string>, std::size_t> tracks_;
};

/// Jobs overtake each other, so a comparison waits for the one that reached its base.
std::vector<const Analysis *> bases_first(const std::vector<const Analysis *> &analyses) {
    std::map<std::string, const Analysis *> reached;
    for (const Analysis *one : analyses) reached.try_emplace(one->run().user_commit, one);
    std::vector<const Analysis *> order;
    std::set<const Analysis *> placed;
    for (const Analysis *one : analyses) {
        const auto end = std::ptrdiff_t(order.size());
        for (; one != nullptr && placed.insert(one).second; one = reached[base_of(one->run())])
            order.insert(order.begin() + end, one);
    }
    return order;
}

} // namespace

std::optional<History> history_of(const std::vector<Analysis> &analyses) {
    std::vector<const Analysis *> in_order;
    for (const Analysis &analysis : analyses) {
        if (!has_a_place(analysis.run()) || analysis.run().kind != analyses[0].run().kind)
            return std::nullopt;
        in_order.push_back(&analysis);
    }
    ranges::stable_sort(in_order, {}, [](const Analysis *one) { return one->run().started; });
    History history = Historian(bases_first(in_order)).history();
    if (history.commits.size() < fewest_commits || history.tracks.empty()) return std::nullopt;
    return history;
}

} // namespace forkwise

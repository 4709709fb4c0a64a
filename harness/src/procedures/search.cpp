#include "procedures/search.hpp"

#include "analysis/tuning.hpp"

#include <format>
#include <set>

namespace forkwise {
namespace {

using Keys = std::vector<CellKey>;

/// The share of the budget by which each step ends. Time that one leaves goes to the next.
constexpr double thresholds_share = 0.2, schedulers_share = 0.4, threads_share = 0.5,
                 finalists_share = 0.8;
constexpr int heat_rounds = 2, searching_rounds = 5, confirming_rounds = 30, size_rounds = 12;

constexpr std::size_t kept_thresholds = 3, kept_for_threads = 2, kept_finalists = 4;

/// Once two finer tasks in a row take this many times the best time, still finer ones are not
/// tried.
constexpr double hopeless = 3;

std::int64_t exponent_step(std::int64_t size) {
    return std::max<std::int64_t>(1, size / 10);
}

template <typename Item>
std::vector<Item> first(std::vector<Item> items, std::size_t count) {
    items.resize(std::min(items.size(), count));
    return items;
}

/// The default scheduler is advised if it ties, so its best setting stays in the running.
Keys leader_and_default(const Keys &ranked) {
    Keys kept = first(ranked, kept_for_threads);
    const auto usual = ranges::find(ranked, default_scheduler, &CellKey::scheduler);
    if (usual != ranked.end() && usual != ranked.begin()) kept.back() = *usual;
    return kept;
}

class Searcher {
public:
    Searcher(Session &session, const SearchSpace &space)
        : session_(session), space_(space), search_(session.run().sweeps[0]),
          sizes_(session.run().sweeps[1]) {}

    void search() {
        const Keys by_threshold = search_thresholds();
        const Keys by_scheduler = vary(first(by_threshold, kept_thresholds), &CellKey::scheduler,
                                       space_.schedulers, "schedulers", schedulers_share);
        const Keys by_threads = vary(leader_and_default(by_scheduler), &CellKey::threads,
                                     space_.threads, "threads", threads_share);
        if (by_threads.empty()) return;
        confirm(choose_finalists(by_scheduler, by_threads));
        if (const std::optional<CellKey> pick = parallel_pick()) search_sizes(*pick);
    }

private:
    /// The median from a round on; NaN for a cell that failed or has not run since. Of two middle
    /// times it takes the lower, because a disturbance only ever adds time.
    double time_of(const CellKey &key, int first_round) const {
        std::vector<double> values;
        if (const Cell *cell = search_.find(key))
            for (const stats::Observation &time : times_of(*cell, Phase::screen))
                if (time.round >= first_round) values.push_back(time.value);
        if (!values.empty() && values.size() % 2 == 0) values.push_back(0);
        return stats::median(values);
    }

    /// The fastest first. Only rounds that the cells shared count, since the machine drifts.
    Keys ranked(const Keys &keys, int first_round) const {
        std::multimap<double, CellKey> by_time;
        for (const CellKey &key : std::set(std::from_range, keys))
            if (const double time = time_of(key, first_round); !std::isnan(time))
                by_time.emplace(time, key);
        return to_vector(views::values(by_time));
    }

    /// Measures the cells for as many rounds as fit, and drops the slower half after the heat.
    Keys race(const Keys &keys, const std::string &name, double share) {
        const int first_round = rounds_ + 1;
        const double deadline_s = session_.budget_mark(share);
        rounds_ = session_.measure({name,
                                    Phase::screen,
                                    {{&search_, keys, rounds_ + heat_rounds}},
                                    first_round,
                                    deadline_s,
                                    session_.spent_s() < session_.budget_mark(threads_share)});
        Keys order = ranked(keys, first_round);
        const Keys leaders = first(order, std::max(kept_finalists, order.size() / 2));
        rounds_ =
            screen(search_, leaders, rounds_ + 1, first_round + searching_rounds - 1, deadline_s);
        return ranked(leaders, first_round) + to_vector(order | views::drop(leaders.size()));
    }

    int screen(Sweep &sweep, const Keys &keys, int first_round, int last_round,
               double deadline_s = HUGE_VAL) {
        return session_.measure(
            {"", Phase::screen, {{&sweep, keys, last_round}}, first_round, deadline_s});
    }

    /// Walks from coarse tasks to fine ones, which can cost a hundred times as much to measure.
    Keys search_thresholds() {
        CellKey key = space_.serial;
        const Strings &names = space_.schedulers;
        key.scheduler = ranges::contains(names, default_scheduler) ? default_scheduler : names[0];
        key.threads = space_.threads.back();
        rounds_ = screen(search_, {space_.serial}, 1, 1);
        Keys tried;
        double best = HUGE_VAL;
        int hopeless_in_a_row = 0;
        for (const std::int64_t threshold : views::reverse(space_.thresholds)) {
            if (tried.size() >= kept_thresholds &&
                session_.spent_s() > session_.budget_mark(schedulers_share))
                break;
            key.threshold = threshold;
            screen(search_, {key}, 1, 1);
            tried.push_back(key);
            const double time = time_of(key, 1);
            if (time < best) best = time;
            hopeless_in_a_row = time > hopeless * best ? hopeless_in_a_row + 1 : 0;
            if (hopeless_in_a_row == 2) break;
        }
        const Keys raced = session_.spent_s() < session_.budget_mark(thresholds_share)
                               ? race(tried, "thresholds", thresholds_share)
                               : Keys();
        return raced.empty() ? ranked(tried, 1) : raced;
    }

    /// How many samples like those of this cell fit before that share of the budget is spent.
    std::size_t samples_left(const CellKey &like, double share) const {
        const double sample_s = search_.find(like)->samples.back().elapsed_s;
        const double left_s = session_.budget_mark(share) - session_.spent_s();
        return std::size_t(std::clamp(left_s / sample_s, 0.0, 1e9));
    }

    /// Races as many of the cells as there is time for, with each value on one axis.
    template <typename Value>
    Keys vary(const Keys &keys, Value CellKey::*axis, const std::vector<Value> &values,
              const std::string &name, double share) {
        if (values.size() == 1 || keys.empty()) return keys;
        const std::size_t affordable = samples_left(keys[0], share) / (heat_rounds * values.size());
        Keys varied;
        for (const CellKey &key : first(keys, std::max<std::size_t>(1, affordable)))
            for (const Value &value : values) varied.push_back(key.with(axis, value));
        const Keys order = race(varied, name, share);
        return order.empty() ? ranked(keys, 1) : order;
    }

    /// The leaders, and each scheduler's fastest with each smaller number of threads that is still
    /// in the running.
    Keys choose_finalists(const Keys &by_scheduler, const Keys &by_threads) const {
        constexpr double still_in_the_running = 1.3;
        constexpr std::size_t useful_rounds = 10, others = 3; // Serial, control, other threads.
        const std::size_t cells = samples_left(by_threads[0], finalists_share) / useful_rounds;
        const Keys leaders =
            first(by_scheduler, std::clamp(cells, others + 1, others + kept_finalists) - others);
        std::set<CellKey> finalists(leaders.begin(), leaders.end());
        finalists.insert_range(leader_and_default(by_scheduler));
        // It tells why a speed-up is above the thread count.
        const CellKey narrowest = by_threads[0].with(&CellKey::threads, space_.threads[0]);
        if (search_.find(narrowest)) finalists.insert(narrowest);
        std::set<std::pair<std::string, int>> threads;
        const auto times = [&](const CellKey &key) {
            return times_of(*search_.find(key), Phase::screen);
        };
        for (const CellKey &key : by_threads)
            if (stats::estimate_ratio(times(key), times(by_threads[0])).value <=
                    still_in_the_running &&
                threads.emplace(key.scheduler, key.threads).second)
                finalists.insert(key);
        return to_vector(finalists);
    }

    void confirm(const Keys &finalists) {
        const Keys keys =
            finalists + Keys{space_.serial, ranked(finalists, 1).at(0).with(Arm::control)};
        const int done = session_.measure({"confirming",
                                           Phase::confirm,
                                           {{&search_, keys, confirming_rounds}},
                                           1,
                                           session_.budget_mark(finalists_share)});
        // An interval for the answer matters more than the sizes do.
        const auto needed = int(stats::rounds_needed(stats::default_alpha));
        session_.measure({"",
                          Phase::confirm,
                          {{&search_, keys, needed}},
                          done + 1,
                          session_.budget_mark(1),
                          done == 0});
    }

    /// The setting to advise, if it beats the plain code.
    std::optional<CellKey> parallel_pick() const {
        const Analysis analysis(session_.run());
        const Tuning tuning = judge_search(analysis);
        if (!tuning.advises() || !is_gain(analysis.speedup(tuning.pick()))) return std::nullopt;
        return tuning.pick().key();
    }

    /// A threshold that suits the full size may not split a smaller one at all.
    CellKey at_size(CellKey key, std::int64_t size) const {
        const std::int64_t two_tasks_a_thread = size / (2 * std::int64_t(key.threads));
        if (key.size > largest_exponent)
            key.threshold = std::clamp(two_tasks_a_thread, space_.thresholds[0], key.threshold);
        key.size = size;
        return key;
    }

    /// Bisects the smaller sizes for the one at which the best stops beating the plain code.
    void search_sizes(const CellKey &pick) {
        std::size_t wins = 0, end = space_.smaller_sizes.size();
        while (wins < end) {
            const std::size_t middle = (wins + end) / 2;
            const CellKey parallel = at_size(pick, space_.smaller_sizes[middle]);
            const CellKey serial = space_.serial.with(&CellKey::size, parallel.size);
            const auto steps_left = std::size_t(std::log2(double(end - wins))) + 1;
            const std::size_t rounds_left = samples_left(pick, 1) / 2;
            const std::size_t needed = stats::rounds_needed(stats::default_alpha);
            if (rounds_left < needed) break;
            const auto rounds =
                int(std::clamp<std::size_t>(rounds_left / steps_left, needed, size_rounds));
            screen(sizes_, {parallel, serial}, 1, rounds, session_.budget_mark(1));
            const Analysis analysis(session_.run());
            const AtSize outcome = judge_size(analysis, *analysis.find(sizes_, parallel));
            if (outcome == AtSize::gains)
                wins = middle + 1;
            else if (outcome == AtSize::no_gain || sizes_.find(serial)->failure() ||
                     sizes_.find(parallel)->first_trouble())
                end = middle;
            else
                break;
        }
    }

    Session &session_;
    const SearchSpace &space_;
    Sweep &search_, &sizes_;
    int rounds_ = 0;
};

} // namespace

std::string thresholds_to_search(const Workload &workload, std::int64_t size) {
    const IntegerRange &range = workload.threshold;
    const std::int64_t most = std::min(size, range.most),
                       least = std::max<std::int64_t>(range.least, 1);
    if (workload.info.threshold_is_duration() || least >= most) return std::to_string(range.usual);
    if (size <= largest_exponent)
        return std::format("{}..{}:{}", range.least, most, exponent_step(size));
    return std::format("{}..{}:x4", least, most);
}

std::vector<std::int64_t> sizes_below(const Workload &workload, std::int64_t size) {
    const std::int64_t full = size;
    std::vector<std::int64_t> sizes;
    while ((size = next_size_down(size, full)) >= std::max<std::int64_t>(workload.size.least, 1))
        sizes.push_back(size);
    return sizes;
}

void prepare_search(Run &run, const SearchSpace &space) {
    Sweep search = run.sweeps.at(0);
    search.name = search_sweep;
    search.rounds = searching_rounds;
    search.confirm_rounds = confirming_rounds;
    search.cells = {{space.serial}};
    run.sweeps = {search, {sizes_sweep, "", size_rounds, 0, false, search.sample_ms, {}}};
}

void search(Session &session, const SearchSpace &space) {
    Searcher(session, space).search();
}

} // namespace forkwise

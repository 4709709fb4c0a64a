#include "advice/tune.hpp"

#include "stats/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace forkwise::advice {
namespace {

using Keys = std::vector<CellKey>;

/// A size up to this is taken for an exponent, like fib's, and is searched in even steps.
constexpr std::int64_t largest_exponent = 64;

/// The share of the budget by which each step ends. Time that one leaves goes to the next.
constexpr double thresholds_share = 0.2, schedulers_share = 0.4, threads_share = 0.5,
                 finalists_share = 0.8;
constexpr int heat_rounds = 2, searching_rounds = 5, confirming_rounds = 30, size_rounds = 12;

/// An interval that reaches from no gain to this is noise, and no sign of breaking even.
constexpr double large_gain = 1.5;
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

class Tuner {
public:
    Tuner(Session &session, const SearchSpace &space)
        : session_(session), space_(space), search_(session.run().sweeps[0]),
          sizes_(session.run().sweeps[1]) {}

    Tuning tune() {
        const Keys by_threshold = search_thresholds();
        const Keys by_scheduler = vary(first(by_threshold, kept_thresholds), &CellKey::scheduler,
                                       space_.schedulers, "schedulers", schedulers_share);
        const Keys by_threads = vary(first(by_scheduler, kept_for_threads), &CellKey::threads,
                                     space_.threads, "threads", threads_share);
        if (by_threads.empty()) return tuning_;
        confirm(choose_finalists(by_scheduler, by_threads));
        tuning_.cells_tried = search_.cells.size() - 2; // Not the plain code and the control.
        if (!tuning_.finalists.empty() && !tuning_.stay_serial) search_sizes();
        return tuning_;
    }

private:
    /// The median from a round on; NaN for a cell that failed or has not run since. Of two middle
    /// times it takes the lower, because a disturbance only ever adds time.
    double time_of(const CellKey &key, int first_round) const {
        std::vector<double> values;
        if (const Cell *cell = search_.find(key))
            for (const stats::Observation &time : stats::times(*cell, Phase::screen))
                if (time.round >= first_round) values.push_back(time.value);
        if (!values.empty() && values.size() % 2 == 0) values.push_back(0);
        return stats::median(values);
    }

    /// The fastest first. Only rounds that the cells shared count, since the machine drifts.
    Keys ranked(const Keys &keys, int first_round) const {
        std::multimap<double, CellKey> by_time;
        for (const CellKey &key : std::set(keys.begin(), keys.end()))
            if (const double time = time_of(key, first_round); !std::isnan(time))
                by_time.emplace(time, key);
        Keys order;
        for (const auto &entry : by_time) order.push_back(entry.second);
        return order;
    }

    /// Measures the cells for as many rounds as fit, and drops the slower half after the heat.
    Keys race(const Keys &keys, const std::string &name, double share) {
        const int first_round = rounds_ + 1;
        Stage stage = {name,
                       Phase::screen,
                       {{&search_, keys, rounds_ + heat_rounds}},
                       first_round,
                       session_.budget_mark(share)};
        stage.needs_a_round = session_.spent_s() < session_.budget_mark(threads_share);
        rounds_ = session_.measure(stage);
        Keys order = ranked(keys, first_round);
        const Keys leaders = first(order, std::max(kept_finalists, order.size() / 2));
        rounds_ = session_.measure({"",
                                    Phase::screen,
                                    {{&search_, leaders, first_round + searching_rounds - 1}},
                                    rounds_ + 1,
                                    stage.deadline_s});
        const Keys best = ranked(leaders, first_round);
        order.erase(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(leaders.size()));
        order.insert(order.begin(), best.begin(), best.end());
        return order;
    }

    /// Walks from coarse tasks to fine ones, which can cost a hundred times as much to measure.
    Keys search_thresholds() {
        CellKey key = space_.serial;
        const std::vector<std::string> &names = space_.schedulers;
        key.scheduler = std::count(names.begin(), names.end(), "steal") ? "steal" : names[0];
        key.threads = space_.threads.back();
        rounds_ =
            session_.measure({"", Phase::screen, {{&search_, {space_.serial}, 1}}, 1, HUGE_VAL});
        Keys tried;
        double best = HUGE_VAL;
        int hopeless_in_a_row = 0;
        for (auto threshold = space_.thresholds.rbegin(); threshold != space_.thresholds.rend();
             ++threshold) {
            if (tried.size() >= kept_thresholds &&
                session_.spent_s() > session_.budget_mark(schedulers_share))
                break;
            key.threshold = *threshold;
            session_.measure({"", Phase::screen, {{&search_, {key}, 1}}, 1, HUGE_VAL});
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
            for (const Value &value : values) varied.emplace_back(key).*axis = value;
        const Keys order = race(varied, name, share);
        return order.empty() ? ranked(keys, 1) : order;
    }

    /// The leaders, and the fastest with each smaller number of threads that is still in the
    /// running.
    Keys choose_finalists(const Keys &by_scheduler, const Keys &by_threads) const {
        constexpr double still_in_the_running = 1.3;
        constexpr std::size_t useful_rounds = 10, others = 3; // Serial, control, other threads.
        const std::size_t cells = samples_left(by_threads[0], finalists_share) / useful_rounds;
        const Keys leaders =
            first(by_scheduler, std::clamp(cells, others + 1, others + kept_finalists) - others);
        std::set<CellKey> finalists(leaders.begin(), leaders.end());
        std::set<int> threads;
        for (const CellKey &key : by_threads)
            if (time_of(key, 1) <= still_in_the_running * time_of(by_threads[0], 1) &&
                threads.insert(key.threads).second)
                finalists.insert(key);
        return {finalists.begin(), finalists.end()};
    }

    void confirm(const Keys &finalists) {
        Keys keys = finalists;
        keys.push_back(space_.serial);
        keys.emplace_back(ranked(finalists, 1).at(0)).arm = Arm::control;
        Stage stage = {"confirming",
                       Phase::confirm,
                       {{&search_, keys, confirming_rounds}},
                       1,
                       session_.budget_mark(finalists_share)};
        int done = session_.measure(stage);
        // An interval for the answer matters more than the sizes do.
        const auto needed = static_cast<int>(stats::rounds_needed(stats::default_alpha));
        if (done < needed)
            done = session_.measure({"",
                                     Phase::confirm,
                                     {{&search_, keys, needed}},
                                     done + 1,
                                     session_.budget_mark(1),
                                     done == 0});
        tuning_.confirmed = done >= needed;
        tuning_.margin =
            stats::margin_for(stats::resolution(stats::control_ratios(search_, Phase::confirm)));
        judge(finalists);
    }

    void judge(const Keys &keys) {
        auto ratio = [&](const CellKey &left, const CellKey &right) {
            return stats::time_ratio(*search_.find(left), *search_.find(right), Phase::confirm);
        };
        auto time = [&](const CellKey &key) {
            return stats::estimate_median(stats::times(*search_.find(key), Phase::confirm));
        };
        std::vector<Finalist> &finalists = tuning_.finalists;
        for (const CellKey &key : keys)
            if (time(key).known())
                finalists.push_back({key, time(key), ratio(space_.serial, key), {}});
        if (finalists.empty()) return;

        // Ratios to any one of them rank them all, and cancel the drift that plain times have.
        for (Finalist &one : finalists) one.against_best = ratio(one.key, finalists[0].key);
        std::stable_sort(finalists.begin(), finalists.end(),
                         [](const Finalist &left, const Finalist &right) {
                             return left.against_best.value < right.against_best.value;
                         });
        const CellKey best = finalists[0].key;
        for (std::size_t i = 0; i < finalists.size(); ++i) {
            Finalist &one = finalists[i];
            one.against_best = ratio(one.key, best);
            one.ties = i > 0 && one.against_best.high <= 1 + tuning_.margin;
            one.loses = stats::judge(one.against_best, tuning_.margin) == stats::Verdict::slower;
            if (one.ties &&
                one.key.threads < finalists[tuning_.fewest_threads.value_or(0)].key.threads)
                tuning_.fewest_threads = i;
        }
        tuning_.serial_time = time(space_.serial);
        tuning_.stay_serial = tuning_.serial_time.known() && !is_gain(finalists[0].speedup);
    }

    /// With too few rounds for an interval, the median has to do.
    static bool is_gain(const stats::Estimate &speedup) {
        return speedup.value > 1 + stats::minimum_margin && !(speedup.low <= 1);
    }

    /// A threshold that suits the full size may not split a smaller one at all.
    CellKey best_at(std::int64_t size) const {
        CellKey key = tuning_.finalists[0].key;
        const std::int64_t two_tasks_a_thread = size / (2 * std::int64_t(key.threads));
        if (key.size > largest_exponent)
            key.threshold = std::clamp(two_tasks_a_thread, space_.thresholds[0], key.threshold);
        key.size = size;
        return key;
    }

    /// Bisects the smaller sizes for the one at which the best stops beating the plain code.
    void search_sizes() {
        if (!tuning_.serial_time.known()) return;
        std::size_t wins = 0, end = space_.smaller_sizes.size();
        while (wins < end) {
            const std::size_t middle = (wins + end) / 2;
            const CellKey parallel = best_at(space_.smaller_sizes[middle]);
            CellKey serial = space_.serial;
            serial.size = parallel.size;
            const auto steps_left = std::size_t(std::log2(double(end - wins))) + 1;
            const std::size_t rounds_left = samples_left(tuning_.finalists[0].key, 1) / 2;
            const std::size_t needed = stats::rounds_needed(stats::default_alpha);
            if (rounds_left < needed) break;
            const auto rounds =
                int(std::clamp<std::size_t>(rounds_left / steps_left, needed, size_rounds));
            session_.measure({"",
                              Phase::screen,
                              {{&sizes_, {parallel, serial}, rounds}},
                              1,
                              session_.budget_mark(1)});
            const stats::Estimate speedup =
                stats::time_ratio(*sizes_.find(serial), *sizes_.find(parallel), Phase::screen);
            if (speedup.known() && !speedup.bounded()) break;
            if (is_gain(speedup)) {
                wins = middle + 1;
                tuning_.smallest_win = parallel;
            } else if (speedup.known() && speedup.high > large_gain) {
                tuning_.unclear_size = parallel.size;
                break;
            } else {
                end = middle;
                if (stats::status_of(*sizes_.find(serial)) == Status::ok)
                    tuning_.largest_loss = serial.size;
            }
        }
    }

    Session &session_;
    const SearchSpace &space_;
    Sweep &search_, &sizes_;
    int rounds_ = 0;
    Tuning tuning_;
};

} // namespace

std::string thresholds_to_search(const Workload &workload, std::int64_t size) {
    const IntegerRange &range = workload.threshold;
    const std::int64_t most = std::min(size, range.most),
                       least = std::max<std::int64_t>(range.least, 1);
    if (workload.threshold_is_work || least >= most) return std::to_string(range.usual);
    if (size <= largest_exponent)
        return fmt::format("{}..{}:{}", range.least, most, exponent_step(size));
    return fmt::format("{}..{}:x4", least, most);
}

std::vector<std::int64_t> sizes_below(const Workload &workload, std::int64_t size) {
    const bool is_exponent = size <= largest_exponent;
    std::vector<std::int64_t> sizes;
    while ((size = is_exponent ? size - 1 : size / 2) >=
           std::max<std::int64_t>(workload.size.least, 1))
        sizes.push_back(size);
    return sizes;
}

void prepare_tuning(Run &run, const SearchSpace &space) {
    Sweep search = run.sweeps.at(0);
    search.name = "search";
    search.rounds = searching_rounds;
    search.confirm_rounds = confirming_rounds;
    search.cells = {{space.serial}};
    run.sweeps = {search, {"sizes", "", size_rounds, 0, false, search.sample_ms, {}}};
}

Tuning tune(Session &session, const SearchSpace &space) {
    return Tuner(session, space).tune();
}

} // namespace forkwise::advice

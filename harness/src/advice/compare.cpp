#include "advice/compare.hpp"

#include "stats/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace forkwise::advice {
namespace {

using State = ComparedCell::State;

constexpr std::array arms = {Arm::base, Arm::head, Arm::control};
constexpr double screening_share = 0.4;

/// The confirming rounds after which the suspects are judged. A cell that is decided drops out,
/// which leaves the rest of the budget to the others. Each look pays its share of the alpha.
constexpr std::array looks = {24, 48, 96, 192, 384, 768};

CellKey with_arm(CellKey key, Arm arm) {
    key.arm = arm;
    return key;
}

class Comparer {
public:
    explicit Comparer(Session &session) : session_(session), run_(session.run()) {
        result_.missing = run_.missing;
        for (std::size_t i = 0; i < run_.sweeps.size(); ++i)
            for (const CellKey &key : keys_of(run_.sweeps[i]))
                if (key.arm == Arm::base) result_.cells.push_back({i, with_arm(key, Arm::none)});
    }

    Comparison compare() {
        screen();
        const double alpha = stats::corrected_alpha(
            strict_alpha, looks.size() * std::max<std::size_t>(1, count(State::open)));
        int done = 0;
        for (int look : looks) {
            if (count(State::open) == 0) break;
            Stage stage = stage_of_open_cells("confirming", Phase::confirm, look);
            stage.first_round = done + 1;
            stage.deadline_s = session_.budget_mark(1);
            done = session_.measure(stage);
            judge_suspects(alpha);
            if (done < look) break;
        }
        conclude();
        return result_;
    }

private:
    const Cell &arm(const ComparedCell &cell, Arm which) const {
        return *run_.sweeps[cell.sweep].find(with_arm(cell.key, which));
    }

    stats::Estimate ratio(const ComparedCell &cell, Arm which, Phase phase,
                          double alpha = stats::default_alpha) const {
        return stats::time_ratio(arm(cell, which), arm(cell, Arm::base), phase, alpha);
    }

    std::size_t count(State state) const {
        return std::count_if(result_.cells.begin(), result_.cells.end(),
                             [&](const ComparedCell &cell) { return cell.state == state; });
    }

    Stage stage_of_open_cells(const std::string &name, Phase phase, std::optional<int> last_round) {
        Stage stage = {name, phase, {}};
        for (Sweep &sweep : run_.sweeps)
            stage.batches.push_back({&sweep, {}, last_round.value_or(sweep.rounds)});
        for (const ComparedCell &cell : result_.cells)
            for (Arm which : arms)
                if (cell.state == State::open)
                    stage.batches[cell.sweep].keys.push_back(with_arm(cell.key, which));
        return stage;
    }

    /// A cell passes without times only if neither side has them, for a reason that is no failure.
    void note_trouble(ComparedCell &cell) const {
        for (Arm which : arms) {
            const Cell &measured = arm(cell, which);
            const Status status = stats::status_of(measured);
            if (status == Status::ok || cell.state == State::failed) continue;
            const bool both =
                stats::status_of(arm(cell, Arm::base)) == stats::status_of(arm(cell, Arm::head));
            cell.state = both && !measured.failure() ? State::skipped : State::failed;
            cell.trouble = fmt::format("{} {}: {}", which == Arm::head ? "head" : "base",
                                       to_string(status), measured.samples.back().message);
        }
    }

    static bool is_cleared(const stats::Estimate &head_ratio) {
        return head_ratio.bounded() && head_ratio.high <= 1 + stats::minimum_margin;
    }

    static bool looks_faster(const stats::Estimate &head_ratio) {
        return stats::judge(head_ratio, stats::minimum_margin) == stats::Verdict::faster;
    }

    void screen() {
        Stage stage = stage_of_open_cells("screening", Phase::screen, std::nullopt);
        stage.deadline_s = session_.budget_mark(screening_share);
        stage.needs_a_round = true;
        session_.measure(stage);
        for (ComparedCell &cell : result_.cells) {
            cell.ratio = ratio(cell, Arm::head, Phase::screen);
            if (is_cleared(cell.ratio) && !looks_faster(cell.ratio)) cell.state = State::not_slower;
            note_trouble(cell);
        }
    }

    double margin_of_suspects() const {
        std::vector<stats::Estimate> controls;
        for (const ComparedCell &cell : result_.cells)
            if (cell.state == State::open)
                controls.push_back(ratio(cell, Arm::control, Phase::confirm));
        return stats::margin_for(stats::resolution(controls));
    }

    /// The screening rounds chose the suspects, so they count for nothing here.
    void judge_suspects(double alpha) {
        const double margin = margin_of_suspects();
        for (ComparedCell &cell : result_.cells) {
            if (cell.state != State::open) continue;
            note_trouble(cell);
            const stats::Estimate fresh = ratio(cell, Arm::head, Phase::confirm);
            if (cell.state != State::open || !fresh.bounded()) continue;
            cell.ratio = fresh;
            cell.phase = Phase::confirm;
            const stats::Verdict verdict =
                stats::judge(ratio(cell, Arm::head, Phase::confirm, alpha), margin);
            if (verdict == stats::Verdict::slower)
                cell.state = State::slower;
            else if (verdict == stats::Verdict::faster)
                cell.state = State::faster;
            else if (is_cleared(fresh) && !looks_faster(fresh))
                cell.state = State::not_slower;
        }
    }

    void conclude() {
        using Outcome = Comparison::Outcome;
        for (ComparedCell &cell : result_.cells) {
            if (cell.state != State::open) continue;
            const double possible = cell.ratio.bounded() ? cell.ratio.high - 1 : HUGE_VAL;
            result_.sensitivity = std::max(result_.sensitivity, possible);
            if (is_cleared(cell.ratio)) cell.state = State::not_slower;
        }
        if (count(State::failed) > 0 || !result_.missing.empty() ||
            count(State::skipped) == result_.cells.size())
            result_.outcome = Outcome::failed;
        else if (count(State::slower) > 0)
            result_.outcome = Outcome::regression;
        else if (result_.sensitivity > blind_limit)
            result_.outcome = Outcome::too_noisy;
    }

    Session &session_;
    Run &run_;
    Comparison result_;
};

} // namespace

void add_arms(std::vector<Sweep> &sweeps) {
    for (Sweep &sweep : sweeps) {
        std::vector<Cell> cells;
        for (const Cell &cell : sweep.cells)
            for (Arm arm : arms)
                if (cell.key.arm == Arm::none)
                    cells.push_back({with_arm(cell.key, arm), cell.may_starve});
        sweep.cells = std::move(cells);
    }
}

Comparison compare(Session &session) {
    return Comparer(session).compare();
}

} // namespace forkwise::advice

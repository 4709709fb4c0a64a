#include "analysis/verdict.hpp"

#include <format>

namespace forkwise {
namespace {

using State = ComparedCell::State;

class Judge {
public:
    explicit Judge(const Run &run) : run_(run) {
        for (std::size_t i = 0; i < run_.sweeps.size(); ++i)
            for (const Cell &cell : run_.sweeps[i].cells) {
                if (cell.key.arm == Arm::base)
                    result_.cells.push_back({i, cell.key.with(Arm::none)});
                for (const Sample &sample : cell.samples)
                    if (sample.phase == Phase::confirm)
                        confirmed_ = std::max(confirmed_, sample.round);
            }
    }

    Comparison judge() {
        screen();
        const double alpha = stats::corrected_alpha(
            strict_alpha, looks.size() * std::max(1uz, result_.count(State::open)));
        for (int look : looks) {
            if (look_ >= confirmed_) break;
            look_ = look;
            judge_suspects(alpha);
        }
        conclude();
        return result_;
    }

private:
    const Cell &arm(const ComparedCell &cell, Arm which) const {
        static const Cell absent = {}; // Only from a run that was edited.
        const Cell *found = run_.sweeps[cell.sweep].find(cell.key.with(which));
        return found ? *found : absent;
    }

    stats::Estimate ratio(const ComparedCell &cell, Arm which, Phase phase,
                          double alpha = stats::default_alpha) const {
        stats::Series times = times_of(arm(cell, which), phase);
        while (phase == Phase::confirm && !times.empty() && times.back().round > look_)
            times.pop_back();
        return stats::estimate_ratio(times, times_of(arm(cell, Arm::base), phase), alpha);
    }

    /// A cell passes without times only if neither side has them, for a reason that is no failure.
    void note_trouble(ComparedCell &cell) const {
        for (Arm which : compared_arms) {
            const Cell &measured = arm(cell, which);
            cell.unverified |= measured.unverified();
            cell.disturbed |= measured.disturbed();
            const Status status = measured.status();
            if (status == Status::ok || cell.state == State::failed) continue;
            const bool both = arm(cell, Arm::base).status() == arm(cell, Arm::head).status();
            cell.state = both && !measured.failure() ? State::skipped : State::failed;
            cell.trouble = std::format("{} {}: {}", which == Arm::head ? "head" : "base",
                                       to_string(status), measured.first_trouble()->message);
        }
    }

    static bool is_cleared(const stats::Estimate &head_ratio) {
        return head_ratio.bounded() && head_ratio.high <= 1 + stats::minimum_margin;
    }

    static bool looks_faster(const stats::Estimate &head_ratio) {
        return stats::judge(head_ratio, stats::minimum_margin) == stats::Verdict::faster;
    }

    void screen() {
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
        for (ComparedCell &cell : result_.cells) {
            if (cell.state != State::open) continue;
            cell.is_suspect = true;
            const double possible = cell.ratio.bounded() ? cell.ratio.high - 1 : HUGE_VAL;
            result_.sensitivity = std::max(result_.sensitivity, possible);
            if (is_cleared(cell.ratio)) cell.state = State::not_slower;
        }
        if (result_.count(State::failed) > 0 || !run_.missing.empty() ||
            result_.count(State::skipped) == result_.cells.size())
            result_.outcome = Outcome::failed;
        else if (result_.count(State::slower) > 0)
            result_.outcome = Outcome::regression;
        else if (result_.sensitivity > blind_limit)
            result_.outcome = Outcome::too_noisy;
    }

    const Run &run_;
    int confirmed_ = 0; ///< The last confirming round of any cell.
    int look_ = 0;      ///< The last one that counts so far.
    Comparison result_;
};

} // namespace

Comparison judge_comparison(const Run &run) {
    return Judge(run).judge();
}

} // namespace forkwise

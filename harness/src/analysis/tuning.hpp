// What the samples of a search show. docs/tune.md explains the search.
#pragma once

#include "analysis/choice.hpp"

namespace forkwise {

/// The sweeps that a search fills.
inline constexpr const char *search_sweep = "search", *sizes_sweep = "sizes";

/// A size up to this is taken for an exponent, like fib's, and is searched in even steps.
inline constexpr std::int64_t largest_exponent = 64;

/// The step by which a search comes down from the full size.
inline std::int64_t next_size_down(std::int64_t size, std::int64_t full) {
    return full <= largest_exponent ? size - 1 : size / 2;
}

enum class AtSize { gains, no_gain, unclear, unknown };

/// Judges a cell of the sizes sweep against the plain code.
AtSize judge_size(const Analysis &analysis, const Result &cell);

struct Tuning {
    Choice choice; ///< Among the finalists.
    std::size_t cells_tried = 0;
    /// Cells of the sizes sweep, or null.
    const Result *smallest_gain = nullptr, *largest_loss = nullptr, *unclear = nullptr;

    bool advises() const {
        return !choice.candidates.empty() &&
               (choice.doubt == Doubt::none || choice.doubt == Doubt::too_few_rounds);
    }
    Outcome outcome() const {
        if (advises()) return Outcome::passed;
        const bool is_noise = choice.doubt == Doubt::busy || choice.doubt == Doubt::unsteady;
        return is_noise ? Outcome::too_noisy : Outcome::failed;
    }
    const Result &pick() const { return *choice.candidates.at(choice.recommended).pick; }
};

Tuning judge_search(const Analysis &analysis);

} // namespace forkwise

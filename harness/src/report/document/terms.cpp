#include "report/document/terms.hpp"

#include "results/schedulers.hpp"
#include "stats/format.hpp"
#include "support/text.hpp"

#include <cctype>

namespace forkwise::report {
namespace {

const Term words[] = {
    {"cell", "One setting that was measured: a workload, size, threshold, scheduler and number of "
             "threads."},
    {"control",
     "A cell that is measured twice, as if it were two. How much they differ is the noise."},
    {"equivalent", "The whole interval of the ratio lies within the margin, so the two tie."},
    {"executor", "A pool whose threads share one queue of tasks."},
    {"fork", "To offer a task to other threads, while the one that forks it goes on."},
    {"fresh round",
     "A round taken after the cell was chosen, so that luck in the choice does not count."},
    {"geometric mean",
     "The average of ratios in which twice as fast and twice as slow cancel out."},
    {"inconclusive",
     "The interval reaches both inside and outside the margin. More rounds may decide."},
    {"interval", "The range that holds the true median, with 95% confidence."},
    {"java-forkjoin", "Java's ForkJoinPool."},
    {"leaves", "The tasks that split no further."},
    {"libgomp", "The OpenMP runtime of gcc."},
    {"libomp", "The OpenMP runtime of LLVM."},
    {"margin", "The least difference that counts: " + stats::format_minimum_margin() +
                   ", or the measured noise if that is larger."},
    {"oversubscribed",
     "With more threads than usable CPUs. Such a cell is not pinned, and decides nothing."},
    {"p99", "The wait that 99% of the tasks stayed under. Likewise p50 for half, and p99.9."},
    {"parallelism", "Work over span. No number of cores gives a greater speed-up."},
    {"parks", "How often a thread went to sleep for want of work, in one run."},
    {"pthreadpool", "The pool for parallel loops that XNNPACK uses."},
    {"round", "One sample of every cell. Ratios are only taken between samples of one round."},
    {"sample", "One timing of one cell, in a fresh process."},
    {"scheduler", "The part of a runtime that decides which thread runs which task."},
    {"serial", "The best plain code for the same job, on one thread and without tasks."},
    {"serial-recursive", "The task code on one thread, with every fork turned into a call."},
    {"smt", "Simultaneous multithreading: two CPUs that share one physical core."},
    {"socket", "One processor package. Threads on different ones take longer to share memory."},
    {"span", "The longest chain of tasks that must wait for each other."},
    {"speed-up", "The time of the plain serial code over this one's. 2x is twice as fast."},
    {"starved", "Every thread was waiting for a task that no thread was left to run."},
    {"sweep", "A part of the experiment: every combination of some settings."},
    {"tbb", "oneTBB, a work-stealing library for C++."},
    {"threshold", "The size at which a task stops splitting and does the work itself. Where its "
                  "unit is ns, it is how long each task lasts."},
    {"tie", "Two tie when their times are shown to be within the margin of each other, usually " +
                stats::format_minimum_margin() + "."},
    {"unverified", "Nothing checked the result, so a fast time may be a wrong one."},
};

/// In the order of the page's glossary.
const std::vector<Term> &terms() {
    static const std::vector<Term> all = [] {
        std::vector<Term> sorted(std::begin(words), std::end(words));
        for (const LibraryScheduler &one : library_schedulers())
            sorted.push_back({one.name, "One of forkwise's schedulers; " + one.summary + "."});
        ranges::sort(sorted, {}, &Term::name);
        return sorted;
    }();
    return all;
}

bool is_in_word(std::string_view text, std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) ||
                                text[at] == '-' || text[at] == '_');
}

} // namespace

std::optional<TermUse> first_term_in(std::string_view text, const std::set<const Term *> &known) {
    const std::string lowered = lower_case(text);
    for (std::size_t start = 0; start < text.size(); ++start) {
        if (!std::isalpha(static_cast<unsigned char>(text[start])) ||
            (start > 0 && is_in_word(text, start - 1)))
            continue;
        for (const Term &term : terms()) {
            if (lowered.compare(start, term.name.size(), term.name) != 0 || known.contains(&term))
                continue;
            std::size_t end = start + term.name.size();
            if (lowered[end] == 's') ++end;
            if (!is_in_word(text, end)) return TermUse{&term, start, end - start};
        }
    }
    return std::nullopt;
}

} // namespace forkwise::report

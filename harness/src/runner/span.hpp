#pragma once

#include "runner/trial.hpp"

namespace forkwise::runner {

/// The shape of a fork/join run. A strand is the code between one fork or join and the next.
struct Shape {
    double work_ns = 0; ///< all strands
    double span_ns = 0; ///< the longest chain of strands that depend on each other
    uint64_t forks = 0;
    uint64_t strands = 0;
    uint64_t most_pending = 0; ///< forks not yet joined, when one thread runs them all
};

/// Runs a workload's traced build, which calls the fw_trace_* functions at each fork and join.
class Tracer {
public:
    using Clock = int64_t (*)();
    /// It remembers the lengths of the first `memory` strands.
    Tracer(Clock clock, size_t memory) : clock_(clock), memory_(memory) {
        shortest_.reserve(memory); // Growing it would change the heap that the workload uses.
    }

    /// One run. Each strand counts as the shortest it has been in this tracer's runs, less
    /// `overhead_ns`: a span is a maximum, so it would otherwise pick up the worst interrupt.
    Shape trace(Trial &trial, double overhead_ns);

    /// Ends a strand, and returns the length of the longest chain that leads to this point.
    double end_strand();
    void count_fork();
    void count_joins(unsigned joins) { pending_ -= joins; }
    /// The next strand follows a chain of this length.
    void continue_from(double span_ns) { shape_.span_ns = span_ns; }

private:
    Clock clock_;
    size_t memory_;
    uint64_t pending_ = 0;
    Shape shape_;
    double overhead_ns_ = 0;
    int64_t strand_start_ = 0;
    std::vector<float> shortest_;
};

/// The shape without the cost of tracing, which shows against the build whose forks are bare calls.
Shape measure_shape(Trial &traced, Trial &calls);

uint64_t count_forks(Trial &traced);

} // namespace forkwise::runner

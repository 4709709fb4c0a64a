#include "runner/span.hpp"

#include "runner/timing.hpp"

#include <forkwise/stand_in/trace_hooks.h>

#include <limits>

namespace forkwise::runner {
namespace {

constexpr int repeats = 3;
constexpr size_t most_strands_remembered = size_t{1} << 26; // 256 MB
constexpr int64_t longest_repeated_run_ns = 3'000'000'000;
/// Tracing a strand costs a reading of the clock and a few calls; never as much as this.
constexpr double most_overhead_ns = 200;

int64_t stopped_clock() {
    return 0;
}

/// Takes the forks of a workload's setup or check, which are no part of the run.
Tracer bystander(stopped_clock, 0);
Tracer *active = &bystander;

struct Turn {
    explicit Turn(Tracer *tracer) { active = tracer; }
    ~Turn() { active = &bystander; }
};

} // namespace

Shape Tracer::trace(Trial &trial, double overhead_ns) {
    shape_ = {};
    overhead_ns_ = overhead_ns;
    trial.reset();
    {
        Turn turn(this);
        strand_start_ = clock_();
        trial.run();
        end_strand();
    }
    trial.check();
    return shape_;
}

void Tracer::count_fork() {
    shape_.forks++;
    shape_.most_pending = std::max(shape_.most_pending, ++pending_);
}

double Tracer::end_strand() {
    auto length = static_cast<float>(clock_() - strand_start_);
    size_t index = shape_.strands++;
    if (index < shortest_.size())
        length = shortest_[index] = std::min(shortest_[index], length);
    else if (index < memory_)
        shortest_.push_back(length);
    double own = std::max(0.0, length - overhead_ns_);
    shape_.work_ns += own;
    shape_.span_ns += own;
    strand_start_ = clock_(); // read again, to leave out the cache misses above
    return shape_.span_ns;
}

Shape measure_shape(Trial &traced, Trial &calls) {
    auto plain_ns = std::numeric_limits<double>::max();
    Tracer tracer(fw_now, most_strands_remembered);
    Shape raw;
    int64_t start = fw_now();
    for (int i = 0; i < repeats && fw_now() - start < longest_repeated_run_ns; i++) {
        plain_ns = std::min(plain_ns, double(run_once(calls).length()));
        raw = tracer.trace(traced, 0);
    }
    double excess_each = (raw.work_ns - plain_ns) / double(raw.strands);
    Shape shape = tracer.trace(traced, std::clamp(excess_each, 0.0, most_overhead_ns));
    shape.work_ns = std::max(1.0, std::min(plain_ns, raw.work_ns));
    shape.span_ns =
        shape.forks == 0 ? shape.work_ns : std::clamp(shape.span_ns, 1.0, shape.work_ns);
    return shape;
}

uint64_t count_forks(Trial &traced) {
    return Tracer(stopped_clock, 0).trace(traced, 0).forks;
}

} // namespace forkwise::runner

using forkwise::runner::active;

double fw_trace_fork() {
    active->count_fork();
    return active->end_strand();
}

double fw_trace_return(double forked_at) {
    double finished_at = active->end_strand();
    active->continue_from(forked_at);
    return finished_at;
}

void fw_trace_join(double finished_at, unsigned joins) {
    active->count_joins(joins);
    active->continue_from(std::max(active->end_strand(), finished_at));
}

#pragma once

#include "runner/timing.hpp"

#include <array>

namespace forkwise::runner {

struct QueueSample {
    int64_t time;
    uint64_t depth;
};

/// What each worker of a pool was doing, and when.
class Timeline {
public:
    struct Slice {
        fw_activity activity;
        Interval when;
    };

    /// Workers beyond `threads`, the spares, are shown only if they ever ran.
    explicit Timeline(unsigned threads);

    /// Calls for one worker must not overlap. Everything below is for after the last call.
    void note(int worker, fw_activity activity) { note_at(worker, activity, fw_now()); }
    void note_at(int worker, fw_activity activity, int64_t time);

    size_t workers() const;
    /// Slices that cover `window` exactly. Before its first note a worker counts as asleep.
    std::vector<Slice> slices(size_t worker, Interval window) const;
    /// Nanoseconds by fw_activity.
    std::array<int64_t, 3> totals(size_t worker, Interval window) const;

    /// Writes Chrome's trace format, which Perfetto opens. Throws an unsupported Failure.
    void write(const std::string &path, Interval window,
               const std::vector<QueueSample> &queue) const;

private:
    struct Change {
        int64_t time;
        fw_activity activity;
    };
    struct alignas(128) Track {
        std::vector<Change> changes;
    };

    unsigned threads_;
    std::vector<Track> tracks_;
};

} // namespace forkwise::runner

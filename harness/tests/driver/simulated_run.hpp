#pragma once

#include "driver/session.hpp"

#include <gtest/gtest.h>

namespace forkwise {

/// A run whose samples come from a formula. Each counts as 50 ms of the budget and takes no time.
struct SimulatedRun {
    static constexpr double sample_s = 0.05;

    /// The formula gives a cell's time, or 0 for a crash.
    Session &start(const std::function<double(const CellKey &)> &time_of) {
        auto sampler = [this, time_of](const Request &request) {
            asked.push_back(request.key);
            Reply reply;
            reply.sample.wall_ns = time_of(request.key);
            reply.sample.status = reply.sample.wall_ns > 0 ? Status::ok : Status::crashed;
            reply.sample.elapsed_s = sample_s;
            return reply;
        };
        session.reset();
        return session.emplace(run, FolderLock(folder.path()), sampler);
    }

    ScratchFolder folder;
    Run run;
    std::vector<CellKey> asked;
    std::optional<Session> session;
};

inline CellKey key_for(std::int64_t size, const std::string &scheduler, int threads = 1) {
    return {"sum", size, 0, scheduler, threads, "compact", Arm::none, {}};
}

} // namespace forkwise

#include "runner/timeline.hpp"

#include "runner/request.hpp"

#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>
#include <print>

namespace forkwise::runner {
namespace {

constexpr size_t room_for_spares = 64; // the pool's default max_spares
constexpr size_t usual_changes = 4096;
constexpr const char *activity_names[] = {"working", "searching", "asleep"};

double microseconds(int64_t ns) {
    return double(ns) / 1000;
}

} // namespace

Timeline::Timeline(unsigned threads) : threads_(threads), tracks_(threads + room_for_spares) {
    for (unsigned worker = 0; worker < threads; worker++)
        tracks_[worker].changes.reserve(usual_changes);
}

void Timeline::note_at(int worker, fw_activity activity, int64_t time) {
    if (size_t(worker) >= tracks_.size()) return; // the workload resized the pool
    std::vector<Change> &changes = tracks_[worker].changes;
    if (changes.empty() || changes.back().activity != activity) changes.push_back({time, activity});
}

size_t Timeline::workers() const {
    size_t count = tracks_.size();
    while (count > threads_ && tracks_[count - 1].changes.empty()) count--;
    return count;
}

std::vector<Timeline::Slice> Timeline::slices(size_t worker, Interval window) const {
    std::vector<Slice> found;
    Slice open{FW_ASLEEP, window};
    for (const Change &change : tracks_[worker].changes) {
        if (change.time >= window.end) break;
        if (change.time > open.when.begin) {
            found.push_back({open.activity, {open.when.begin, change.time}});
            open.when.begin = change.time;
        }
        open.activity = change.activity;
    }
    found.push_back(open);
    return found;
}

std::array<int64_t, 3> Timeline::totals(size_t worker, Interval window) const {
    std::array<int64_t, 3> sums{};
    for (const Slice &slice : slices(worker, window)) sums[slice.activity] += slice.when.length();
    return sums;
}

// Streamed, since a long run has millions of slices; every string in it is a constant.
void Timeline::write(const std::string &path, Interval window,
                     const std::vector<QueueSample> &queue) const {
    std::ofstream file(path);
    file << R"({"displayTimeUnit":"ns","traceEvents":[)" << '\n'
         << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"forkwise"}})";
    for (size_t worker = 0; worker < workers(); worker++) {
        std::print(file,
                   R"(,{{"ph":"M","pid":1,"tid":{},"name":"thread_name",)"
                   R"("args":{{"name":"worker {}"}}}})",
                   worker + 1, worker);
        for (const auto &[activity, when] : slices(worker, window))
            std::println(file,
                         R"(,{{"ph":"X","pid":1,"tid":{},"name":"{}","ts":{:.3f},"dur":{:.3f}}})",
                         worker + 1, activity_names[activity],
                         microseconds(when.begin - window.begin), microseconds(when.length()));
    }
    for (const QueueSample &sample : queue)
        std::println(file,
                     R"(,{{"ph":"C","pid":1,"name":"queued","ts":{:.3f},"args":{{"tasks":{}}}}})",
                     microseconds(sample.time - window.begin), sample.depth);
    file << "\n]}\n";
    file.close();
    if (!file) throw unsupported(std::format("cannot write {}: {}", path, std::strerror(errno)));
}

} // namespace forkwise::runner

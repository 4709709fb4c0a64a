// The cores' caches, and the seam's accesses, which go through them.
//
// A line has one writer or any number of readers. It serves its requests one at a time, in order of
// arrival, and each takes a miss's time. A load or a read-modify-write stalls its core until the
// line has come. A store or a prefetch does not, but a later fence, or load of that line, may.
// Caches never fill, and the first core to touch a line has it for nothing.
#include "machine/caches.hpp"

#include "machine/memory.hpp"
#include "machine/stalls.hpp"
#include "seam/implement.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdlib>

namespace sim {
namespace {

using Cores = std::bitset<most_cores>;

struct Line {
    int16_t writer;         // the core that has it to itself, plus 1; or 0
    int16_t last_requester; // likewise
    bool is_known, is_being_read;
    Time free_at; // when it can serve another request
    Cores holders;
};

// Lines are kept in pieces of the address space, which are made on first use.
constexpr size_t piece_size = size_t(1) << 16;
std::array<Line *, arena_end / piece_size> pieces;

// The cores within each distance of a core, nearest first.
struct Ring {
    Time miss;
    Cores cores;
};
std::vector<std::vector<Ring>> rings;

// A miss that a thread has begun and not waited for.
struct Miss {
    const Line *line;
    Time done;
    uint8_t stored_words; // a load of one of these gets it from the store buffer
    Access access;
};
constexpr size_t most_in_flight = 12;
std::array<std::array<Miss, most_in_flight>, most_threads> pending;

Time hit, plain_hit, update;

Line *line_at(uintptr_t address) {
    if (address >= arena_end) return nullptr; // the C library's own
    Line *&piece = pieces[address / piece_size];
    if (!piece) piece = static_cast<Line *>(calloc(piece_size / line_size, sizeof(Line)));
    return &piece[address % piece_size / line_size];
}

uint8_t word_of(uintptr_t address) {
    return uint8_t(1U << address % line_size / 8);
}

void stall_until(Time time, const Access &access) {
    if (time <= self->now) return;
    counted.spent[stalled] += time - self->now;
    note_stall(access, time - self->now);
    self->now = time;
}

// A reader is served by the nearest holder, and a writer must reach the furthest.
Time latency(const Line &line, bool is_write) {
    Cores others = line.holders;
    if (line.free_at > self->now && !line.is_being_read) others.reset();
    if (line.free_at > self->now) others.set(size_t(line.last_requester - 1));
    const std::vector<Ring> &around = rings[size_t(self->core)];
    for (const Ring &ring : around)
        if (is_write ? (others & ~ring.cores).none() : (others & ring.cores).any())
            return ring.miss;
    return around.back().miss;
}

struct Transfer {
    Time handed_over, done;
};

// Joins the line's queue. The request travels for half the time, and the reply for the other half.
Transfer request(Line &line, bool is_write, const Access &access) {
    synchronise();
    Time miss = latency(line, is_write), start = std::max(self->now, line.free_at);
    bool is_next_reader = !is_write && line.is_being_read;
    line.free_at = start + (is_next_reader ? from_ns(costs.next_reader) : miss);
    line.is_being_read = !is_write;
    line.last_requester = int16_t(self->core + 1);
    counted.misses++;
    note_miss(access);
    return {start + miss / 2, start + miss};
}

void hand_over(Line &line, bool is_write) {
    if (is_write) line.holders.reset();
    line.holders.set(size_t(self->core));
    line.writer = int16_t(is_write ? self->core + 1 : 0);
}

bool is_held(Line &line, bool is_write) {
    if (line.writer == self->core + 1 || (!is_write && line.holders[size_t(self->core)]))
        return true;
    if (line.is_known) return false;
    line.is_known = true;
    hand_over(line, true);
    return true;
}

// The caller's access must follow at once, before any other thread runs.
void fetch(Line &line, bool is_write, const Access &access) {
    Transfer transfer = request(line, is_write, access);
    stall_until(transfer.handed_over, access);
    synchronise();
    hand_over(line, is_write);
    stall_until(transfer.done, access);
}

void begin_fetch(Line &line, bool is_write, uint8_t stored_words, const Access &access) {
    auto &own = pending[size_t(self->index)];
    auto is_earlier = [](const auto &one, const auto &other) { return one.done < other.done; };
    Miss &slot = *std::min_element(own.begin(), own.end(), is_earlier);
    stall_until(slot.done, slot.access);
    slot = {&line, request(line, is_write, access).done, stored_words, access};
    hand_over(line, is_write);
    self->misses_done = std::max(self->misses_done, slot.done);
}

template <class Visit>
void for_each_pending(Visit visit) {
    if (self->misses_done <= self->now) return;
    for (Miss &miss : pending[size_t(self->index)])
        if (miss.done > self->now) visit(miss);
}

void load(const Access &access, Time cost) {
    spend(cost);
    Line *line = line_at(access.address);
    if (!line) return;
    bool is_forwarded = false;
    for_each_pending([&](const Miss &miss) {
        if (miss.line != line) return;
        is_forwarded = miss.stored_words & word_of(access.address);
        if (!is_forwarded) stall_until(miss.done, access);
    });
    if (!is_forwarded && !is_held(*line, false)) fetch(*line, false, access);
}

void store(const Access &access, Time cost) {
    spend(cost);
    Line *line = line_at(access.address);
    if (!line) return;
    bool is_merged = false;
    for_each_pending([&](Miss &miss) {
        if (miss.line != line || !miss.stored_words) return;
        miss.stored_words |= word_of(access.address);
        is_merged = true;
    });
    if (!is_merged && !is_held(*line, true))
        begin_fetch(*line, true, word_of(access.address), access);
}

void fence() {
    for_each_pending([](const Miss &miss) {
        if (miss.stored_words) stall_until(miss.done, miss.access);
    });
    spend(update);
}

void modify(const Access &access) {
    fence();
    Line *line = line_at(access.address);
    if (!line) return;
    for_each_pending([&](const Miss &miss) {
        if (miss.line == line) stall_until(miss.done, access);
    });
    if (!is_held(*line, true)) fetch(*line, true, access);
}

// Nearly every access is to a line of the core's own, with nothing else due. True if this is one,
// and is paid for.
inline bool try_quickly(const void *address, Time cost) {
    auto at = reinterpret_cast<uintptr_t>(address);
    const Line *piece = at < arena_end ? pieces[at / piece_size] : nullptr;
    Time now = self->now;
    if (!piece || piece[at % piece_size / line_size].writer != self->core + 1 ||
        self->misses_done > now || now + cost > horizon)
        return false;
    self->now = now + cost;
    return true;
}

__attribute__((noinline)) void touch_lines(const void *address, size_t size, bool is_write,
                                           const void *code) {
    auto begin = reinterpret_cast<uintptr_t>(address);
    for (uintptr_t at = begin; at < begin + size; at = (at | (line_size - 1)) + 1)
        (is_write ? store : load)({at, code, nullptr}, plain_hit);
}

inline void touch(const void *address, size_t size, bool is_write, const void *code) {
    if (!self) return; // the command is asking a program for its names
    bool is_on_one_line = reinterpret_cast<uintptr_t>(address) % line_size + size <= line_size;
    if (!is_on_one_line || !try_quickly(address, plain_hit))
        touch_lines(address, size, is_write, code);
}

Access access_at(const model_site *site, const void *address, const void *code) {
    return {reinterpret_cast<uintptr_t>(address), code, site->operand};
}

// The size is a constant in each branch, so that the copy is one instruction.
uint64_t read_word(const void *atomic, size_t size) {
    return size == 8   ? model::word_at(atomic, 8)
           : size == 4 ? model::word_at(atomic, 4)
                       : model::word_at(atomic, size);
}

void write_word(void *atomic, size_t size, uint64_t value) {
    size == 8   ? memcpy(atomic, &value, 8)
    : size == 4 ? memcpy(atomic, &value, 4)
                : memcpy(atomic, &value, size);
}

} // namespace

void set_up_caches(int cores) {
    hit = from_ns(costs.hit);
    plain_hit = from_ns(costs.plain_hit);
    update = from_ns(costs.update);
    std::array distances = {costs.miss, std::max(costs.miss, costs.cluster_miss),
                            std::max({costs.miss, costs.cluster_miss, costs.socket_miss})};
    rings.resize(size_t(cores));
    for (int core = 0; core < cores; core++) {
        for (double distance : distances) {
            Ring &ring = rings[size_t(core)].emplace_back(Ring{from_ns(distance), {}});
            for (int other = 0; other < cores; other++)
                ring.cores[size_t(other)] = miss_between(costs, core, other) <= distance;
        }
    }
}

} // namespace sim

using namespace sim;

// As on x86-64, only a sequentially consistent store costs more than a relaxed one.
uint64_t model_access(model_site *site, void *atomic, size_t size, uint64_t operand) {
    const void *code = __builtin_return_address(0);
    if (site->operation == MODEL_LOAD) {
        if (!try_quickly(atomic, hit)) load(access_at(site, atomic, code), hit);
        return read_word(atomic, size);
    }
    if (site->operation == MODEL_STORE && site->order != MODEL_SEQ_CST) {
        if (!try_quickly(atomic, hit)) store(access_at(site, atomic, code), hit);
        write_word(atomic, size, operand);
        return 0;
    }
    modify(access_at(site, atomic, code));
    uint64_t old = read_word(atomic, size);
    write_word(atomic, size, model::modified(site->operation, old, operand));
    return old;
}

bool model_compare_exchange(model_site *site, void *atomic, size_t size, void *expected,
                            uint64_t desired, model_order) {
    modify(access_at(site, atomic, __builtin_return_address(0)));
    uint64_t found = read_word(atomic, size);
    bool is_swapped = found == read_word(expected, size);
    write_word(is_swapped ? atomic : expected, size, is_swapped ? desired : found);
    return is_swapped;
}

void model_fence(model_site *site) {
    if (site->operation == MODEL_FENCE) fence();
}

void model_prefetch(const void *address, bool is_for_write) {
    spend(plain_hit);
    Access access = {reinterpret_cast<uintptr_t>(address), __builtin_return_address(0), nullptr};
    Line *line = address ? line_at(access.address) : nullptr;
    if (line && !is_held(*line, is_for_write)) begin_fetch(*line, is_for_write, 0, access);
}

MODEL_DEFINE_PLAIN_ACCESSES(touch)

#include "machine/stalls.hpp"

#include "machine/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <tuple>

namespace sim {

bool is_noting_stalls;

namespace {

constexpr size_t most_functions = 4;

// In an array no one line matters. So those with less than this share of their block's stalls are
// shown together.
constexpr double least_share = 0.03;

// The same line of each block from one place in the code: of every worker's queue, for example.
struct Place {
    Owner owner;
    const void *code;
    intptr_t offset; // -1 for several; a static variable's address
    bool operator<(const Place &other) const {
        return std::tie(owner, code, offset) < std::tie(other.owner, other.code, other.offset);
    }
};

struct Tally {
    Time stalled;
    int64_t misses;
    void add(const Tally &more) {
        stalled += more.stalled;
        misses += more.misses;
    }
};

struct Usage : Tally {
    std::map<const void *, Tally> by_code;
    std::set<const char *> operands;
};

std::map<Place, Usage> usages;

void note(const Access &access, Tally more) {
    if (!is_noting_stalls) return;
    Block block = block_at(access.address);
    uintptr_t line = access.address / line_size * line_size;
    auto offset = intptr_t(line - block.begin / line_size * line_size);
    if (block.owner == Owner::static_variable) offset = intptr_t(line);
    Usage &usage = usages[{block.owner, block.code, block.owner == Owner::stack ? -1 : offset}];
    usage.add(more);
    usage.by_code[access.code].add(more);
    if (access.operand) usage.operands.insert(access.operand);
}

std::map<Place, Usage> with_minor_lines_merged() {
    auto whole_block = [](const Place &place) { return Place{place.owner, place.code, -1}; };
    std::map<Place, Tally> blocks;
    for (const auto &[place, usage] : usages) blocks[whole_block(place)].add(usage);
    std::map<Place, Usage> merged;
    for (const auto &[place, usage] : usages) {
        bool is_minor =
            double(usage.stalled) < least_share * double(blocks[whole_block(place)].stalled);
        Usage &into = merged[is_minor ? whole_block(place) : place];
        into.add(usage);
        for (const auto &[code, tally] : usage.by_code) into.by_code[code].add(tally);
        into.operands.insert(usage.operands.begin(), usage.operands.end());
    }
    return merged;
}

// Such as "fw_lock_try < visit (lock.h:21)": the function, and those that it was inlined into.
std::string source_of(const void *code) {
    char text[512];
    snprintf(text, sizeof text, "addr2line --functions --inlines --basenames -e /proc/%d/exe %p",
             getpid(), static_cast<const void *>(static_cast<const char *>(code) - 1));
    FILE *pipe = popen(text, "r"); // NOLINT(bugprone-command-processor): only numbers vary
    std::string functions, position;
    for (char function[256]; pipe && fscanf(pipe, "%255s %255s%*[^\n]", function, text) == 2;) {
        functions += (functions.empty() ? "" : " < ") + std::string(function);
        if (position.empty()) position = text;
    }
    if (pipe) pclose(pipe);
    return functions + " (" + position + ")";
}

std::string name_of(const Place &place) {
    std::string offset = place.offset < 0 ? "other lines" : "byte " + std::to_string(place.offset);
    switch (place.owner) {
    case Owner::allocation:
        return offset + " of a block from " + source_of(place.code);
    case Owner::stack:
        return "a thread's stack";
    case Owner::thread_locals:
        return offset + " of a thread's own variables";
    default:
        return place.offset < 0 ? "other static variables" : "a static variable";
    }
}

template <class Map>
auto longest_stalled(const Map &map, size_t most) {
    std::vector<const typename Map::value_type *> entries;
    entries.reserve(map.size());
    for (const auto &entry : map) entries.push_back(&entry);
    std::stable_sort(entries.begin(), entries.end(), [](const auto *one, const auto *other) {
        return one->second.stalled > other->second.stalled;
    });
    entries.resize(std::min(entries.size(), most));
    return entries;
}

void print_row(const Tally &tally, int runs, const std::string &text) {
    printf("%10.1f %8.0f  %s\n", double(tally.stalled) / from_ns(1000) / runs,
           double(tally.misses) / runs, text.c_str());
}

} // namespace

void note_miss(const Access &access) {
    note(access, {0, 1});
}

void note_stall(const Access &access, Time time) {
    note(access, {time, 0});
}

void print_stalls(int runs, size_t most_lines) {
    printf("\n%10s %8s  %s\n", "stalled us", "misses", "line, and who waited for it");
    const std::map<Place, Usage> merged = with_minor_lines_merged();
    for (const auto *entry : longest_stalled(merged, most_lines)) {
        const auto &[place, usage] = *entry;
        print_row(usage, runs, name_of(place));
        std::string atomics;
        for (const std::string &operand :
             std::set<std::string>(usage.operands.begin(), usage.operands.end()))
            atomics += " " + operand;
        if (!atomics.empty()) printf("%21sholds%s\n", "", atomics.c_str());
        for (const auto *user : longest_stalled(usage.by_code, most_functions))
            print_row(user->second, runs, "    " + source_of(user->first));
    }
}

} // namespace sim

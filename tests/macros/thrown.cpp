// Throws from some code that the library calls, under a handler that must never be reached.
// usage: thrown [SCHEDULER PLACE]; without arguments it lists the places.
#include <forkwise.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

namespace {

using void_function = void();

fw_pool_options options = fw_fixed_preset(1);

// Fits any of the library's callbacks.
template <class Result, class... Parameters>
Result thrower(Parameters...) {
    throw std::runtime_error("bad input");
}
template <class Result, class... Parameters>
Result idler(Parameters...) {
    return Result();
}

fw_pool *start_pool() {
    fw_pool *pool;
    if (fw_pool_create(&pool, &options) != FW_OK) std::_Exit(2);
    return pool;
}

// It throws in the leaf that runs last, by when the adaptive scheduler makes plain calls.
// NOLINTNEXTLINE(bugprone-exception-escape)
FW_VOID_TASK(tree, (int, depth), (bool, throws)) {
    if (depth == 0 && throws) thrower<void>();
    if (depth == 0) return;
    try {
        FW_HANDLE(tree) left;
        FW_FORK(left, tree, depth - 1, false);
        FW_CALL(tree, depth - 1, throws);
        FW_JOIN(left, tree);
    } catch (...) {
        std::_Exit(0);
    }
}

void reduce(const fw_reducer &reducer) {
    int total = 0;
    fw_reduce(start_pool(), 0, 8, 1, &reducer, nullptr, &total);
}

const std::map<std::string, void_function *> places = {
    {"task", [] { FW_RUN(start_pool(), nullptr, tree, 0, true); }},
    {"small-task", [] { FW_RUN(start_pool(), nullptr, tree, 16, true); }},
    {"loop-body", [] { fw_for(start_pool(), 0, 8, 1, thrower, nullptr); }},
    {"timed-loop-body", [] { fw_for(start_pool(), 0, 999, FW_AUTO_GRAIN, thrower, nullptr); }},
    {"fold",
     [] {
         reduce({sizeof(int), thrower, idler});
     }},
    {"combine",
     [] {
         reduce({sizeof(int), idler, thrower});
     }},
};

} // namespace

int main(int argc, char **argv) {
    if (argc != 3) {
        for (const auto &place : places) std::puts(place.first.c_str());
        return 0;
    }
    options.scheduler = static_cast<fw_scheduler>(std::atoi(argv[1]));
    void_function *body = places.at(argv[2]);
    try {
        body();
    } catch (...) {
        std::puts("the exception went through the library");
    }
}

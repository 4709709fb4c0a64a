// Each template of <forkwise.hpp>, with a plain type and with a class, for ci/headers to compile.
#include <forkwise.hpp>

#include <functional>
#include <string>

template <class Value>
Value use(fw_pool *pool, Value value) {
    auto make = [&] { return value; };
    auto add = [&](Value &total, auto) { total += value; };
    value = fw::join(make, [] {}).first + fw::join(pool, [] {}, make).second;
    value = fw::scope([&](fw::spawner &tasks) { return tasks.spawn(make), value; });
    fw::future<Value> future = fw::submit(make);
    if (future.wait_for(std::chrono::seconds(1)) || !future.cancel()) value = future.get();
    fw::parallel_for(short{-1}, short{1}, [](short) {});
    fw::parallel_for(pool, 0, sizeof value, [](size_t, size_t) {}, fw::grain{1});
    fw::parallel_for(&value, &value + 1, [](Value *) {});
    fw::parallel_for_tiles(0, 1, 0U, 1U, [](int, unsigned) {});
    fw::parallel_for_tiles(pool, 0, 1, 0, 1, [](int, int, int, int) {}, fw::tile{1, 1});
    if (fw::parallel_find_any(0, 1, [](int i) { return i > 0; })) return value;
    value = fw::parallel_scan(0, 1, Value(), add, std::plus<>(), add);
    Value values[] = {value, Value()};
    fw::sort(values, values + 2);
    return fw::parallel_reduce(-1, 1, Value(), add, std::plus<>());
}

int main() {
    const fw::pool pool;
    fw::submit(pool, [] {}).get();
    return use(pool, 0) + static_cast<int>(use(pool, std::string()).size());
}

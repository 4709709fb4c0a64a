#include <forkwise.hpp>

#include <vector>

static long sum(const int *numbers, size_t count) {
    if (count == 1) return *numbers;
    auto [left, right] = fw::join([&] { return sum(numbers, count / 2); },
                                  [&] { return sum(numbers + count / 2, count - count / 2); });
    return left + right;
}

int main() {
    const std::vector<int> threes(100000, 3);
    return sum(threes.data(), threes.size()) == 300000 ? 0 : 1;
}

#include <forkwise.h>

#include <vector>

FW_TASK(long, sum, (const int *, numbers), (size_t, count)) {
    if (count == 1) return *numbers;
    FW_HANDLE(sum) left;
    FW_FORK(left, sum, numbers, count / 2);
    const long right = FW_CALL(sum, numbers + count / 2, count - count / 2);
    return FW_JOIN(left, sum) + right;
}

int main() {
    const std::vector<int> threes(100000, 3);
    fw_pool *pool = nullptr;
    if (fw_default_pool(&pool) != FW_OK) return 1;
    long total = 0;
    const fw_status status = FW_RUN(pool, &total, sum, threes.data(), threes.size());
    return status == FW_OK && total == 300000 ? 0 : 1;
}

#include <forkwise.h>

FW_TASK(long, fib, (int, n)) {
    if (n < 2) return n;
    FW_HANDLE(fib) left;
    FW_FORK(left, fib, n - 1);
    long right = FW_CALL(fib, n - 2);
    return FW_JOIN(left, fib) + right;
}

int main(void) {
    fw_pool *pool;
    if (fw_pool_create(&pool, &(fw_pool_options){.threads = 4}) != FW_OK) return 1;
    long value = 0;
    fw_status status = FW_RUN(pool, &value, fib, 25);
    fw_pool_destroy(pool);
    return status == FW_OK && value == 75025 ? 0 : 1;
}

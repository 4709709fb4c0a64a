#include <forkwise/workload.h>

static int plain_tak(int x, int y, int z) {
    if (y >= x) return z;
    return plain_tak(plain_tak(x - 1, y, z), plain_tak(y - 1, z, x), plain_tak(z - 1, x, y));
}

FW_TASK(int, tak, (int, x), (int, y), (int, z)) {
    if (y >= x) return z;
    FW_HANDLE(tak) first, second;
    FW_FORK(first, tak, x - 1, y, z);
    FW_FORK(second, tak, y - 1, z, x);
    int new_z = FW_CALL(tak, z - 1, x, y);
    int new_y = FW_JOIN(second, tak);
    int new_x = FW_JOIN(first, tak);
    return FW_CALL(tak, new_x, new_y, new_z);
}

static void serial(fw_trial *trial) {
    int n = (int)trial->size;
    trial->answer = (uint64_t)plain_tak(3 * n, 2 * n, n);
}

static const char *setup(fw_trial *trial) {
    serial(trial);
    trial->expected = trial->answer;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    int n = (int)trial->size, value = 0;
    fw_status status = FW_RUN(trial->pool, &value, tak, 3 * n, 2 * n, n);
    trial->answer = (uint64_t)value;
    return status;
}

FW_WORKLOAD(.name = "tak", .summary = "Takeuchi's function: two forks, then work that needs both",
            .size_unit = "n", .size = {8, 1, 13}, .setup = setup, .run = run, .serial = serial)

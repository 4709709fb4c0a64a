/* The parallel calls that no peer has. The parameter `call` chooses one. */
#include <forkwise/workload.h>

enum { COUNT = 4096, SIDE = 64, NEEDLE = 100 };

static uint64_t values[COUNT];
static fw_stop stop;

static void add(void *, size_t begin, size_t end, void *total) {
    for (size_t i = begin; i < end; i++) *(uint64_t *)total += 1;
}

static void combine(void *, void *left, const void *right) {
    *(uint64_t *)left += *(const uint64_t *)right;
}

static void number(void *, size_t begin, size_t end, void *total) {
    for (size_t i = begin; i < end; i++) values[i] = (*(uint64_t *)total)++;
}

static bool scans(fw_pool *pool) {
    const fw_scanner scanner = {sizeof(uint64_t), add, combine, number};
    uint64_t total = 0;
    return fw_scan(pool, 0, COUNT, &scanner, NULL, &total) == FW_OK && total == COUNT &&
           values[COUNT - 1] == COUNT - 1;
}

static void add_tile(void *scratch, fw_tile tile) {
    *(uint64_t *)fw_scratch_get(scratch) +=
        (tile.row_end - tile.row_begin) * (tile.column_end - tile.column_begin);
}

static void add_copy(void *total, void *copy) {
    combine(NULL, total, copy);
}

static bool tiles_with_scratch(fw_pool *pool) {
    fw_scratch *scratch;
    uint64_t total = 0;
    fw_scratch_create(&scratch, &(fw_scratch_type){.size = sizeof total}, NULL);
    fw_for_tiles(pool, (fw_tile){0, SIDE, 0, SIDE}, 8, FW_AUTO_GRAIN, add_tile, scratch);
    fw_scratch_visit(scratch, add_copy, &total);
    fw_scratch_destroy(scratch);
    return total == COUNT;
}

static int descending(void *, const void *left, const void *right) {
    return *(const uint64_t *)left > *(const uint64_t *)right ? -1 : 1;
}

static bool sorts(fw_pool *pool) {
    for (size_t i = 0; i < COUNT; i++) values[i] = i;
    return fw_sort(pool, values, COUNT, sizeof *values, descending, NULL) == FW_OK &&
           values[0] == COUNT - 1;
}

static void search(void *is_seen, size_t begin, size_t end) {
    if (begin > NEEDLE || end <= NEEDLE) return;
    fw_stop_request(&stop);
    *(bool *)is_seen = fw_stop_requested();
}

/* Other threads may finish the first loop before the needle is found, but the second starts none.
 */
static bool stops(fw_pool *pool) {
    const fw_reducer reducer = {sizeof(uint64_t), add, combine};
    bool is_seen = false;
    uint64_t total = 0;
    stop = (fw_stop){};
    const fw_status status = fw_for_stoppable(pool, &stop, 0, COUNT, 0, search, &is_seen);
    return is_seen && (pool || status == FW_STOPPED) && !fw_stop_requested() &&
           fw_reduce_stoppable(pool, &stop, 0, COUNT, 0, &reducer, NULL, &total) == FW_STOPPED &&
           total == 0;
}

static const char *setup(fw_trial *trial) {
    trial->expected = true;
    return NULL;
}

static fw_status run(fw_trial *trial) {
    bool (*const calls[])(fw_pool *) = {scans, tiles_with_scratch, sorts, stops};
    trial->answer = calls[trial->parameters[0]](trial->pool);
    return FW_OK;
}

FW_WORKLOAD(.name = "beyond", .parameters = {{.name = "call", .choices = "scan,tiles,sort,stop"}},
            .setup = setup, .run = run)

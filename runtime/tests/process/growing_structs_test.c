/* Programs built against older and newer headers pass shorter and longer structs. */
#include "tasks.h"

#include <string.h>

/* A field added in tail padding would be read from an older program's garbage. */
#define ENDS_WITH(type, field) (offsetof(type, field) + sizeof((type *)0)->field == sizeof(type))
_Static_assert(ENDS_WITH(fw_pool_options, reserved), "name the last field here");
_Static_assert(ENDS_WITH(fw_loop_options, on_error), "name the last field here");

enum { GARBAGE = 0xA5 };

TEST(options_that_an_older_program_lacks_take_their_defaults) {
    fw_pool_options older;
    memset(&older, GARBAGE, sizeof older);
    older.scheduler = FW_FIFO;
    older.threads = 3;
    fw_pool *pool;
    CHECK_OK(fw_pool_create_sized(&pool, &older, offsetof(fw_pool_options, max_threads)));
    CHECK_EQUAL(counts_of(pool).threads, 3);
    CHECK_EQUAL(run_fib(pool, 15), 610);
    CHECK_OK(fw_pool_destroy(pool));
}

TEST(a_newer_program_works_until_it_uses_a_newer_option) {
    struct {
        fw_pool_options known;
        int64_t added;
    } newer = {{.threads = 1}, 0};
    fw_pool *pool;
    CHECK_OK(fw_pool_create_sized(&pool, &newer.known, sizeof newer));
    CHECK_OK(fw_pool_destroy(pool));
    newer.added = 1;
    CHECK_STATUS(fw_pool_create_sized(&pool, &newer.known, sizeof newer), FW_BAD_OPTIONS);
    CHECK_STATUS(fw_pool_acquire_sized(&pool, "newer", &newer.known, sizeof newer), FW_BAD_OPTIONS);
    CHECK_STATUS(fw_pool_create(&pool, &(fw_pool_options){.reserved = 1}), FW_BAD_OPTIONS);
}

TEST(counts_fill_the_callers_struct_and_no_more) {
    struct {
        fw_counts known;
        uint64_t added;
    } counts = {{.peak_threads = GARBAGE}, GARBAGE};
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    CHECK_OK(fw_pool_counts_sized(pool, &counts.known, offsetof(fw_counts, peak_threads)));
    CHECK(counts.known.threads == 2 && counts.known.peak_threads == GARBAGE);
    CHECK_OK(fw_pool_counts_sized(pool, &counts.known, sizeof counts));
    CHECK(counts.known.peak_threads == 2 && counts.added == 0);
    CHECK_OK(fw_pool_destroy(pool));
}

static int fail_to_fetch(void *fetches, void *items, size_t most, size_t *count) {
    (void)items, (void)most;
    increment(fetches);
    *count = 0;
    return 1;
}

static int process(void *context, void *item) {
    (void)context, (void)item;
    return 0;
}

TEST(loop_options_grow_in_the_same_way) {
    atomic_int fetches = 0;
    struct {
        fw_loop_options known;
        int64_t added;
    } options = {{.item_size = 1, .context = &fetches, .fetch = fail_to_fetch, .process = process},
                 1};
    fw_pool *pool = create_pool((fw_pool_options){.threads = 1});
    fw_loop *loop;
    CHECK_STATUS(fw_loop_start_sized(&loop, pool, &options.known, sizeof options), FW_BAD_OPTIONS);
    memset(&options.known.on_error, GARBAGE, sizeof options.known.on_error);
    CHECK_OK(fw_loop_start_sized(&loop, pool, &options.known, offsetof(fw_loop_options, on_error)));
    await_at_least(&fetches, 2);
    CHECK_OK(fw_loop_destroy(loop));
    CHECK_OK(fw_pool_destroy(pool));
}

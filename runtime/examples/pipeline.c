/* A bounded pipeline: count, then test for primes on several threads, then add up. Each queue holds
 * a few items, so a fast stage waits for a slow one, and memory stays flat however long it runs.
 * Closing a queue tells the next stage that nothing more will come. */
#include "require.h"

enum { LIMIT = 20000, PRIMES_BELOW_LIMIT = 2262, TESTERS = 3, QUEUE_CAPACITY = 64 };

typedef struct pipeline {
    fw_queue *numbers, *primes;
} pipeline;

static int count_up(void *arg, void **value) {
    (void)value;
    pipeline *line = arg;
    fw_status status = FW_OK;
    for (int number = 2; number < LIMIT && status == FW_OK; number++)
        status = fw_queue_put(line->numbers, &number, FW_FOREVER);
    fw_queue_close(line->numbers);
    return (int)status;
}

static bool is_prime(int number) {
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0) return false;
    return true;
}

static int keep_primes(void *arg, void **value) {
    (void)value;
    pipeline *line = arg;
    fw_status status = FW_OK;
    while (status == FW_OK) {
        int number;
        status = fw_queue_take(line->numbers, &number, FW_FOREVER);
        if (status == FW_OK && is_prime(number))
            status = fw_queue_put(line->primes, &number, FW_FOREVER);
    }
    return status == FW_CLOSED ? 0 : (int)status;
}

/* If one stage fails, the group stops the others, wherever they wait, and this still runs. */
static void close_primes(void *context, fw_status outcome, int error) {
    (void)outcome, (void)error;
    fw_queue_close(((pipeline *)context)->primes);
}

int main(void) {
    pipeline line;
    REQUIRE(fw_queue_create(&line.numbers, FW_ARRAY_QUEUE, sizeof(int), QUEUE_CAPACITY));
    REQUIRE(fw_queue_create(&line.primes, FW_ARRAY_QUEUE, sizeof(int), QUEUE_CAPACITY));

    fw_pool *pool;
    fw_group *stages;
    fw_pool_options options = fw_fixed_preset(1 + TESTERS);
    REQUIRE(fw_pool_create(&pool, &options));
    REQUIRE(fw_group_create(&stages, pool, NULL, close_primes, &line));
    REQUIRE(fw_group_submit(stages, &(fw_action){.function = count_up, .arg = &line}));
    for (int i = 0; i < TESTERS; i++)
        REQUIRE(fw_group_submit(stages, &(fw_action){.function = keep_primes, .arg = &line}));
    REQUIRE(fw_group_close(stages));

    int primes = 0;
    long sum = 0;
    for (int prime; fw_queue_take(line.primes, &prime, FW_FOREVER) == FW_OK; primes++) sum += prime;
    REQUIRE(fw_group_wait(stages, FW_FOREVER));
    printf("%d primes below %d, which add up to %ld\n", primes, LIMIT, sum);

    fw_group_release(stages);
    REQUIRE(fw_pool_destroy(pool));
    fw_queue_destroy(line.numbers);
    fw_queue_destroy(line.primes);
    return primes == PRIMES_BELOW_LIMIT ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* However many threads wait at a delay queue, an item that falls due wakes few of them. */
#include "process.h"

#include "base/system.h"

#include <pthread.h>

enum { TAKERS = 50, ITEMS = 100 };

static atomic_int sleeps, taken;

WRAPPER(void, fw_futex_wait, FW_ATOMIC(uint32_t) * word, uint32_t expected, fw_instant deadline) {
    sleeps++;
    __real_fw_futex_wait(word, expected, deadline);
}

static void *take_until_closed(void *queue) {
    for (int item; fw_queue_take(queue, &item, FW_FOREVER) == FW_OK;) taken++;
    return NULL;
}

TEST(a_due_item_wakes_no_herd) {
    fw_queue *queue;
    CHECK_OK(fw_queue_create(&queue, FW_DELAY_QUEUE, sizeof(int), 0));
    pthread_t takers[TAKERS];
    for (int i = 0; i < TAKERS; i++)
        CHECK(pthread_create(&takers[i], NULL, take_until_closed, queue) == 0);
    await_at_least(&sleeps, TAKERS);
    sleeps = 0;
    for (int i = 0; i < ITEMS; i++)
        CHECK_OK(fw_queue_put_delayed(queue, &i, (i + 1) * 2 * FW_MILLISECOND, FW_NO_WAIT));
    await_at_least(&taken, ITEMS);
    CHECK(sleeps < 8 * ITEMS);
    CHECK_OK(fw_queue_close(queue));
    for (int i = 0; i < TAKERS; i++) CHECK(pthread_join(takers[i], NULL) == 0);
    fw_queue_destroy(queue);
}

#include "actions.h"

#include "queues/blocking_queue.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#define BRIEFLY (2 * FW_MILLISECOND)

static const fw_queue_kind storing_kinds[] = {FW_LINKED_QUEUE, FW_ARRAY_QUEUE, FW_PRIORITY_QUEUE,
                                              FW_DELAY_QUEUE, FW_TRANSFER_QUEUE};
enum { STORING_KINDS = sizeof storing_kinds / sizeof *storing_kinds };

static fw_queue *create_queue(fw_queue_kind kind, size_t capacity) {
    fw_queue *queue;
    CHECK_OK(
        fw_queue_create(&queue, kind, sizeof(int), kind == FW_SYNCHRONOUS_QUEUE ? 0 : capacity));
    return queue;
}

static int take(fw_queue *queue) {
    int item;
    CHECK_OK(fw_queue_take(queue, &item, FW_FOREVER));
    return item;
}

/* One blocking call, on a worker. The pool starts a spare when the call goes to sleep, which is how
 * the test knows that it waits. */
typedef struct call {
    fw_queue *queue;
    enum { PUT, TAKE, TRANSFER } verb;
    int item;
    fw_pool *pool;
    fw_future *future;
    fw_status status;
} call;

static int make_call(void *arg, void **value) {
    (void)value;
    call *self = arg;
    self->status = self->verb == PUT    ? fw_queue_put(self->queue, &self->item, FW_FOREVER)
                   : self->verb == TAKE ? fw_queue_take(self->queue, &self->item, FW_FOREVER)
                                        : fw_queue_transfer(self->queue, &self->item, FW_FOREVER);
    return 0;
}

static void start_waiting(call *self) {
    self->pool = create_pool((fw_pool_options){.scheduler = FW_CENTRAL, .threads = 1});
    CHECK_OK(fw_submit(self->pool, &self->future, &(fw_action){make_call, self, NULL, 0}));
    CHECK_OK(finish(submit_probe(self->pool, &(probe){0})));
    CHECK(!fw_future_poll(self->future));
}

static fw_status end_of(call *self) {
    finish(self->future);
    CHECK_OK(fw_pool_destroy(self->pool));
    return self->status;
}

TEST(impossible_queues_and_calls_are_refused) {
    fw_queue *queue;
    CHECK_STATUS(fw_queue_create(NULL, FW_LINKED_QUEUE, 4, 0), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_queue_create(&queue, (fw_queue_kind)6, 4, 0), FW_BAD_QUEUE);
    CHECK_STATUS(fw_queue_create(&queue, FW_LINKED_QUEUE, 0, 0), FW_BAD_ITEM_SIZE);
    CHECK_STATUS(fw_queue_create(&queue, FW_LINKED_QUEUE, SIZE_MAX, 0), FW_BAD_ITEM_SIZE);
    CHECK_STATUS(fw_queue_create(&queue, FW_ARRAY_QUEUE, 4, 0), FW_BAD_CAPACITY);
    CHECK_STATUS(fw_queue_create(&queue, FW_SYNCHRONOUS_QUEUE, 4, 1), FW_BAD_CAPACITY);
    CHECK_STATUS(fw_queue_create(&queue, FW_ARRAY_QUEUE, 4, SIZE_MAX / 2), FW_NO_MEMORY);
    queue = create_queue(FW_LINKED_QUEUE, 0);
    int item = 0;
    CHECK_STATUS(fw_queue_put(queue, NULL, FW_NO_WAIT), FW_NULL_ARGUMENT);
    CHECK_STATUS(fw_queue_put_priority(queue, &item, 1, FW_NO_WAIT), FW_BAD_QUEUE);
    CHECK_STATUS(fw_queue_put_delayed(queue, &item, 1, FW_NO_WAIT), FW_BAD_QUEUE);
    CHECK_STATUS(fw_queue_transfer(queue, &item, FW_NO_WAIT), FW_BAD_QUEUE);
    CHECK_EQUAL(fw_queue_size(queue), 0);
    fw_queue_destroy(queue);
}

TEST(every_storing_kind_tries_times_out_peeks_and_drains) {
    for (int k = 0; k < STORING_KINDS; k++) {
        fw_queue *queue = create_queue(storing_kinds[k], 3);
        int item, items[4];
        CHECK(!fw_queue_peek(queue, &item));
        CHECK_STATUS(fw_queue_take(queue, &item, FW_NO_WAIT), FW_TIMED_OUT);
        int64_t started = fw_now();
        CHECK_STATUS(fw_queue_take(queue, &item, BRIEFLY), FW_TIMED_OUT);
        for (int i = 1; i <= 3; i++) CHECK_OK(fw_queue_put(queue, &i, FW_NO_WAIT));
        CHECK_STATUS(fw_queue_put(queue, &(int){4}, FW_NO_WAIT), FW_TIMED_OUT);
        CHECK_STATUS(fw_queue_put(queue, &(int){4}, BRIEFLY), FW_TIMED_OUT);
        CHECK(fw_now() - started >= 2 * BRIEFLY);
        CHECK(fw_queue_peek(queue, &item) && item == 1);
        CHECK_EQUAL(fw_queue_size(queue), 3);
        CHECK_EQUAL(fw_queue_drain(queue, items, 2), 2);
        CHECK_EQUAL(fw_queue_drain(queue, items + 2, 2), 1);
        CHECK(items[0] == 1 && items[1] == 2 && items[2] == 3);
        fw_queue_destroy(queue);
    }
}

TEST(order_survives_wrapping_and_growth_at_any_item_size) {
    for (size_t size = 1; size <= 24; size++) {
        fw_queue *queue;
        CHECK_OK(fw_queue_create(&queue, FW_LINKED_QUEUE, size, 0));
        unsigned char item[24], expected[24];
        for (int sent = 0, received = 0; sent < 900;) {
            for (int i = 0; i < 3; i++)
                CHECK_OK(fw_queue_put(queue, memset(item, sent++, size), FW_NO_WAIT));
            CHECK_OK(fw_queue_take(queue, item, FW_NO_WAIT));
            CHECK(memcmp(item, memset(expected, received++, size), size) == 0);
        }
        fw_queue_destroy(queue);
    }
}

TEST(priorities_are_first_in_first_out_among_equals) {
    static const int priorities[] = {0, INT_MAX, -1, INT_MIN, 7};
    static const int by_rank[] = {1, 4, 0, 2, 3};
    fw_queue *queue = create_queue(FW_PRIORITY_QUEUE, 0);
    for (int i = 0; i < 1000; i++)
        CHECK_OK(fw_queue_put_priority(queue, &i, priorities[i % 5], FW_NO_WAIT));
    for (int rank = 0; rank < 5; rank++)
        for (int i = by_rank[rank]; i < 1000; i += 5) CHECK_EQUAL(take(queue), i);
    fw_queue_destroy(queue);
}

TEST(a_delay_queue_yields_only_what_is_due) {
    fw_queue *queue = create_queue(FW_DELAY_QUEUE, 0);
    int item;
    CHECK_STATUS(fw_queue_put_delayed(queue, &(int){1}, -1, FW_NO_WAIT), FW_BAD_DURATION);
    CHECK_OK(fw_queue_put_delayed(queue, &(int){1}, FW_FOREVER - 1, FW_NO_WAIT));
    CHECK_STATUS(fw_queue_take(queue, &item, BRIEFLY), FW_TIMED_OUT);
    CHECK_EQUAL(fw_queue_drain(queue, &item, 1), 0);
    CHECK(fw_queue_peek(queue, &item) && item == 1);

    call takers[] = {{.queue = queue, .verb = TAKE}, {.queue = queue, .verb = TAKE}};
    start_waiting(&takers[0]);
    start_waiting(&takers[1]);
    int64_t started = fw_now();
    CHECK_OK(fw_queue_put_delayed(queue, &(int){2}, BRIEFLY, FW_NO_WAIT));
    CHECK_OK(fw_queue_put_delayed(queue, &(int){3}, 2 * BRIEFLY, FW_NO_WAIT));
    CHECK_OK(fw_queue_close(queue));
    CHECK_OK(end_of(&takers[0]));
    CHECK_OK(end_of(&takers[1]));
    CHECK(fw_now() - started >= 2 * BRIEFLY);
    CHECK_EQUAL(takers[0].item * takers[1].item, 6);
    fw_queue_destroy(queue);
}

TEST(a_synchronous_queue_holds_nothing) {
    fw_queue *queue = create_queue(FW_SYNCHRONOUS_QUEUE, 0);
    int item;
    CHECK_STATUS(fw_queue_put(queue, &(int){1}, BRIEFLY), FW_TIMED_OUT);
    CHECK_STATUS(fw_queue_offer(queue, &(int){1}, 0), FW_REJECTED);
    call putter = {.queue = queue, .verb = PUT, .item = 2}, taker = {.queue = queue, .verb = TAKE};
    start_waiting(&putter);
    CHECK(fw_queue_size(queue) == 0 && !fw_queue_peek(queue, &item));
    CHECK(fw_queue_poll(queue, &item) && item == 2);
    CHECK_OK(end_of(&putter));
    start_waiting(&taker);
    CHECK_OK(fw_queue_put(queue, &(int){3}, FW_NO_WAIT));
    CHECK_OK(end_of(&taker));
    CHECK_EQUAL(taker.item, 3);
    fw_queue_destroy(queue);
}

TEST(a_transfer_keeps_its_place_and_waits_for_receipt) {
    fw_queue *queue = create_queue(FW_TRANSFER_QUEUE, 0);
    CHECK_STATUS(fw_queue_transfer(queue, &(int){9}, BRIEFLY), FW_TIMED_OUT);
    CHECK_OK(fw_queue_put(queue, &(int){1}, FW_NO_WAIT));
    call sender = {.queue = queue, .verb = TRANSFER, .item = 2};
    start_waiting(&sender);
    CHECK_OK(fw_queue_put(queue, &(int){3}, FW_NO_WAIT));
    CHECK_EQUAL(take(queue), 1);
    CHECK(!fw_future_poll(sender.future));
    CHECK_EQUAL(take(queue), 2);
    CHECK_OK(end_of(&sender));
    CHECK_EQUAL(take(queue), 3);
    fw_queue_destroy(queue);
}

TEST(waiting_putters_get_room_in_the_order_they_came) {
    for (int k = 0; k < STORING_KINDS; k++) {
        fw_queue *queue = create_queue(storing_kinds[k], 1);
        CHECK_OK(fw_queue_put(queue, &(int){0}, FW_NO_WAIT));
        call putters[] = {{.queue = queue, .item = 1}, {.queue = queue, .item = 2}};
        for (int i = 0; i < 2; i++) start_waiting(&putters[i]);
        CHECK(fw_queue_remove(queue, &(int){0}));
        for (int i = 0; i < 2; i++) CHECK_EQUAL(take(queue), i + 1);
        for (int i = 0; i < 2; i++) CHECK_OK(end_of(&putters[i]));
        fw_queue_destroy(queue);
    }
}

TEST(closing_wakes_waiters_and_keeps_the_items) {
    for (fw_queue_kind kind = FW_LINKED_QUEUE; kind <= FW_TRANSFER_QUEUE; kind++) {
        fw_queue *empty = create_queue(kind, 1), *full = create_queue(kind, 1);
        bool holds_one = fw_queue_put(full, &(int){1}, FW_NO_WAIT) == FW_OK;
        call calls[] = {{.queue = empty, .verb = TAKE}, {.queue = full, .verb = PUT}};
        for (int i = 0; i < 2; i++) {
            start_waiting(&calls[i]);
            CHECK_OK(fw_queue_close(calls[i].queue));
            CHECK_STATUS(end_of(&calls[i]), FW_CLOSED);
        }
        CHECK_STATUS(fw_queue_put(empty, &(int){2}, FW_FOREVER), FW_CLOSED);
        if (holds_one) CHECK_EQUAL(take(full), 1);
        CHECK_STATUS(fw_queue_take(full, &(int){0}, FW_FOREVER), FW_CLOSED);
        fw_queue_destroy(empty);
        fw_queue_destroy(full);
    }
}

TEST(waits_honour_a_stop_request) {
    for (fw_queue_kind kind = FW_LINKED_QUEUE; kind <= FW_TRANSFER_QUEUE; kind++) {
        call taker = {.queue = create_queue(kind, 1), .verb = TAKE};
        start_waiting(&taker);
        CHECK_OK(fw_future_cancel(taker.future));
        CHECK_STATUS(end_of(&taker), FW_STOPPED);
        fw_queue_destroy(taker.queue);
    }
}

TEST(removal_keeps_the_order_of_the_rest) {
    for (int k = 0; k < STORING_KINDS; k++) {
        fw_queue *queue = create_queue(storing_kinds[k], 50);
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 37; i++) CHECK_OK(fw_queue_put(queue, &i, FW_NO_WAIT));
            for (int i = 0; i < 37; i += 3) CHECK(fw_queue_remove(queue, &i));
            CHECK(!fw_queue_remove(queue, &(int){3}));
            for (int i = 0; i < 37; i++)
                if (i % 3) CHECK_EQUAL(take(queue), i);
        }
        fw_queue_destroy(queue);
    }
}

/* The model is an array in the order of arrival, searched for its highest priority. */
static void compare_with_model(fw_queue_kind kind, int priorities) {
    enum { MOST = 400 };
    fw_queue *queue = create_queue(kind, MOST);
    int model[MOST], count = 0;
    uint32_t random = 1;
    for (int step = 0; step < 40000; step++) {
        random = random * 1664525 + 1013904223;
        int dice = (int)(random >> 16), puts_in_8 = step / 1000 % 2 ? 2 : 6, gone = 0;
        if (count == 0 || (count < MOST && dice % 8 < puts_in_8)) {
            model[count++] = step;
            CHECK_OK(fw_queue_offer(queue, &step, step % priorities));
            continue;
        }
        if (dice % 7) {
            gone = dice % count;
            CHECK(fw_queue_remove(queue, &model[gone]));
        } else {
            for (int i = 1; i < count; i++)
                if (model[i] % priorities > model[gone] % priorities) gone = i;
            CHECK_EQUAL(take(queue), model[gone]);
        }
        memmove(&model[gone], &model[gone + 1], (size_t)(--count - gone) * sizeof *model);
        CHECK_EQUAL(fw_queue_size(queue), count);
    }
    fw_queue_destroy(queue);
}

TEST(puts_takes_and_removals_agree_with_a_model) {
    compare_with_model(FW_PRIORITY_QUEUE, 13);
    compare_with_model(FW_LINKED_QUEUE, 1);
    compare_with_model(FW_ARRAY_QUEUE, 1);
}

enum { THREADS = 3, ITEMS_EACH = 3000 };

typedef struct traffic {
    fw_queue *queue;
    atomic_int producers;
    unsigned char received[THREADS * ITEMS_EACH]; /* plain, so that a sanitizer checks the order */
} traffic;

/* Timeouts this short run out just as their answer comes. */
static fw_duration racy_timeout(int i) {
    return i % 4 ? i % 4 * FW_MICROSECOND : FW_FOREVER;
}

static void *produce(void *arg) {
    traffic *all = arg;
    int first = atomic_fetch_add(&all->producers, 1) * ITEMS_EACH;
    for (int item = first; item < first + ITEMS_EACH; item++) {
        all->received[item] = 1;
        for (int i = item; fw_queue_put(all->queue, &item, racy_timeout(i)) != FW_OK;) i++;
    }
    return NULL;
}

static void *consume(void *arg) {
    traffic *all = arg;
    fw_status status;
    for (int i = 0, item; (status = fw_queue_take(all->queue, &item, racy_timeout(i))) != FW_CLOSED;
         i++)
        if (status == FW_OK) all->received[item]++;
    return NULL;
}

TEST(no_item_is_lost_or_doubled_under_contention) {
    for (fw_queue_kind kind = FW_LINKED_QUEUE; kind <= FW_TRANSFER_QUEUE; kind++) {
        traffic all = {.queue = create_queue(kind, 8)};
        pthread_t producers[THREADS], consumers[THREADS];
        for (int i = 0; i < THREADS; i++) {
            CHECK_EQUAL(pthread_create(&producers[i], NULL, produce, &all), 0);
            CHECK_EQUAL(pthread_create(&consumers[i], NULL, consume, &all), 0);
        }
        for (int i = 0; i < THREADS; i++) pthread_join(producers[i], NULL);
        CHECK_OK(fw_queue_close(all.queue));
        for (int i = 0; i < THREADS; i++) pthread_join(consumers[i], NULL);
        for (int item = 0; item < THREADS * ITEMS_EACH; item++) CHECK_EQUAL(all.received[item], 2);
        fw_queue_destroy(all.queue);
    }
}

TEST(a_latch_opens_at_zero_and_stays_open) {
    fw_latch *latch;
    CHECK_OK(fw_latch_create(&latch, 2));
    CHECK_OK(fw_latch_count_down(latch));
    CHECK_EQUAL(fw_latch_count(latch), 1);
    int64_t started = fw_now();
    CHECK_STATUS(fw_latch_wait(latch, BRIEFLY), FW_TIMED_OUT);
    CHECK(fw_now() - started >= BRIEFLY);
    for (int i = 0; i < 2; i++) {
        CHECK_OK(fw_latch_count_down(latch));
        CHECK_EQUAL(fw_latch_count(latch), 0);
        CHECK_OK(fw_latch_wait(latch, FW_NO_WAIT));
    }
    fw_latch_destroy(latch);
}

typedef struct arrival {
    fw_latch *latch;
    bool has_arrived;
} arrival;

static void arrive(void *arg) {
    arrival *self = arg;
    self->has_arrived = true;
    CHECK_OK(fw_latch_count_down(self->latch));
}

TEST(a_latch_can_be_freed_the_moment_its_wait_returns) {
    fw_pool *pool = create_pool((fw_pool_options){.threads = 2});
    for (int round = 0; round < 1000; round++) {
        fw_latch *latch;
        CHECK_OK(fw_latch_create(&latch, 2));
        arrival arrivals[] = {{latch, false}, {latch, false}};
        for (int i = 0; i < 2; i++) CHECK_OK(fw_execute(pool, arrive, &arrivals[i]));
        CHECK_OK(fw_latch_wait(latch, FW_FOREVER - 1));
        fw_latch_destroy(latch);
        CHECK(arrivals[0].has_arrived && arrivals[1].has_arrived);
    }
    CHECK_OK(fw_pool_destroy(pool));
}

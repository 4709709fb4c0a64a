/* The latch and the blocking queues, through the public calls. */
#include "scenarios/scenario.h"

#include <forkwise.h>

static parcel parcels[4];
static fw_latch *latch;

static void *count_down(void *arg) {
    parcel_send(arg);
    fw_latch_count_down(latch);
    return NULL;
}

SCENARIO(latch_opens_after_all, 5000) {
    CHECK_OK(fw_latch_create(&latch, 2));
    fw_thread others[] = {spawn(count_down, &parcels[0]), spawn(count_down, &parcels[1])};
    CHECK_OK(fw_latch_wait(latch, FW_FOREVER));
    fw_latch_destroy(latch);
    for (int i = 0; i < 2; i++) parcel_receive(&parcels[i]);
    for (int i = 0; i < 2; i++) fw_thread_join(others[i]);
}

static fw_queue *queue;

static void *put_two(void *first) {
    for (parcel *item = first; item < (parcel *)first + 2; item++) {
        parcel_send(item);
        if (fw_queue_put(queue, &item, any_timeout()) != FW_OK) item->sent--;
    }
    return NULL;
}

static void *take_until_closed(void *unused) {
    parcel *item;
    for (fw_status status; (status = fw_queue_take(queue, &item, any_timeout())) != FW_CLOSED;)
        if (status == FW_OK) parcel_receive(item);
    return unused;
}

SCENARIO(queue_delivers_once, 5000) {
    fw_queue_kind kind = (fw_queue_kind)model_choose(FW_TRANSFER_QUEUE + 1);
    CHECK_OK(fw_queue_create(&queue, kind, sizeof(parcel *), kind != FW_SYNCHRONOUS_QUEUE));
    fw_thread others[] = {spawn(take_until_closed, NULL), spawn(take_until_closed, NULL),
                          spawn(put_two, parcels + 2)};
    put_two(parcels);
    fw_queue_close(queue);
    for (int i = 0; i < 3; i++) fw_thread_join(others[i]);
    check_delivered(parcels, 4);
    fw_queue_destroy(queue);
}

static void *put_all(void *unused) {
    for (parcel *item = parcels; item < parcels + 4; item++) {
        parcel_send(item);
        CHECK_OK(fw_queue_put(queue, &item, FW_FOREVER));
    }
    return unused;
}

/* The last put may still be in the queue when its item has arrived. */
SCENARIO(queue_ends_keep_order, 10000) {
    bool is_array = model_choose(2);
    CHECK_OK(fw_queue_create(&queue, is_array ? FW_ARRAY_QUEUE : FW_LINKED_QUEUE, sizeof(parcel *),
                             is_array + model_choose(3)));
    fw_thread other = spawn(put_all, NULL);
    for (parcel *expected = parcels, *item; expected < parcels + 4; expected++) {
        if (fw_queue_take(queue, &item, FW_NO_WAIT) != FW_OK)
            CHECK_OK(fw_queue_take(queue, &item, FW_FOREVER));
        CHECK(item == expected);
        parcel_receive(item);
    }
    fw_queue_destroy(queue);
    fw_thread_join(other);
}

#include "support/submitting.h"

enum { KIND, SLOTS };

/* In the order of the parameter's choices. */
static const fw_queue_kind kinds[] = {FW_ARRAY_QUEUE, FW_LINKED_QUEUE, FW_SYNCHRONOUS_QUEUE,
                                      FW_TRANSFER_QUEUE};

/* Yields how many items came in their right place. */
static int consume(void *queue, void **value) {
    uint64_t item, in_order = 0;
    for (uint64_t place = 0; fw_queue_take(queue, &item, FW_FOREVER) == FW_OK; place++)
        in_order += item == place;
    *value = as_argument(in_order);
    return 0;
}

static fw_status produce(fw_queue *queue, fw_queue_kind kind, uint64_t items) {
    fw_status status = FW_OK;
    for (uint64_t item = 0; item < items && status == FW_OK; item++)
        status = kind == FW_TRANSFER_QUEUE ? fw_queue_transfer(queue, &item, FW_FOREVER)
                                           : fw_queue_put(queue, &item, FW_FOREVER);
    fw_queue_close(queue);
    return status;
}

static fw_status run(fw_trial *trial) {
    fw_queue_kind kind = kinds[trial->parameters[KIND]];
    bool holds_items = kind == FW_ARRAY_QUEUE || kind == FW_LINKED_QUEUE;
    fw_queue *queue;
    fw_status status = fw_queue_create(&queue, kind, sizeof(uint64_t),
                                       holds_items ? (size_t)trial->parameters[SLOTS] : 0);
    if (status != FW_OK) return status;
    fw_future *consumer;
    status = fw_submit(trial->pool, &consumer, &(fw_action){.function = consume, .arg = queue});
    if (status == FW_OK) {
        void *in_order = NULL;
        fw_status produced = produce(queue, kind, (uint64_t)trial->size);
        status = fw_future_get(consumer, &in_order, FW_FOREVER);
        if (status == FW_OK) status = produced;
        fw_future_release(consumer);
        trial->answer = (uintptr_t)in_order;
    }
    fw_queue_destroy(queue);
    return status;
}

FW_WORKLOAD(.name = "handoff",
            .summary = "the caller passes items to a task through a blocking queue",
            .style = FW_SUBMITTING, .size_unit = "items", .size = {20000, 1, 0},
            .parameters = {{.name = "kind",
                            .summary = "the queue; a transfer waits for receipt",
                            .choices = "array,linked,synchronous,transfer"},
                           {.name = "slots",
                            .summary = "how many items an array or linked queue holds",
                            .integers = {1024, 1, 1 << 24}}},
            .setup = expect_size_tasks, .run = run)

/* The kinds of blocking queue, which also serve as the central scheduler's queue. */
#ifndef FORKWISE_QUEUE_KIND_H
#define FORKWISE_QUEUE_KIND_H

typedef enum fw_queue_kind {
    FW_LINKED_QUEUE,      /* first in, first out; grows, up to its capacity if it has one */
    FW_ARRAY_QUEUE,       /* first in, first out; allocated once at its capacity */
    FW_PRIORITY_QUEUE,    /* highest priority first; first in, first out among equals */
    FW_DELAY_QUEUE,       /* yields only what is due; not for a pool */
    FW_SYNCHRONOUS_QUEUE, /* holds nothing: each item passes from hand to hand */
    FW_TRANSFER_QUEUE     /* as linked, and a sender can wait for receipt */
} fw_queue_kind;

#endif

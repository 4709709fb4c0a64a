/* An intrusive doubly linked list. Zero is empty. The caller provides any locking. */
#ifndef FW_BASE_LIST_H
#define FW_BASE_LIST_H

#include <stddef.h>

#define FW_CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer) - offsetof(type, member)))

typedef struct fw_link {
    struct fw_link *previous, *next;
} fw_link;

typedef struct fw_list {
    fw_link *first, *last;
} fw_list;

/* With no `next`, the link goes last. */
static inline void fw_list_insert_before(fw_list *list, fw_link *next, fw_link *link) {
    link->previous = next ? next->previous : list->last;
    link->next = next;
    *(link->previous ? &link->previous->next : &list->first) = link;
    *(next ? &next->previous : &list->last) = link;
}

static inline void fw_list_append(fw_list *list, fw_link *link) {
    fw_list_insert_before(list, NULL, link);
}

static inline void fw_list_remove(fw_list *list, fw_link *link) {
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}

/* Removes and returns the first link, or NULL. */
static inline fw_link *fw_list_pop(fw_list *list) {
    fw_link *link = list->first;
    if (link) fw_list_remove(list, link);
    return link;
}

#endif

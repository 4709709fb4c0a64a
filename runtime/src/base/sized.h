/* Structs that grow: a caller passes the size that it was built with. */
#ifndef FW_BASE_SIZED_H
#define FW_BASE_SIZED_H

#include <stdbool.h>
#include <string.h>

/* Copies `from`, which may be NULL, and zeroes the fields that it lacks. False if it sets a field
 * that `to` does not have. */
static inline bool fw_copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    memset(to, 0, to_size);
    if (!from) return true;
    memcpy(to, from, from_size < to_size ? from_size : to_size);
    for (size_t i = to_size; i < from_size; i++)
        if (((const unsigned char *)from)[i]) return false;
    return true;
}

#endif

/* Lets a wait see that its caller is part of what it would wait for. */
#ifndef FW_SERVICES_INSIDE_H
#define FW_SERVICES_INSIDE_H

#include "base/waiter.h"

static inline bool fw_is_inside(const fw_scope *wanted) {
    for (const fw_scope *scope = fw_this_waiter.scope; scope; scope = scope->outer)
        if (scope == wanted) return true;
    return false;
}

#endif

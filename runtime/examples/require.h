/* The examples' way with errors: name the call and the cause, and give up. */
#ifndef EXAMPLES_REQUIRE_H
#define EXAMPLES_REQUIRE_H

#include <forkwise.h>

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(call) require(#call, call)

static inline void require(const char *call, fw_status status) {
    if (status == FW_OK) return;
    fprintf(stderr, "%s: %s\n", call, fw_strerror(status));
    _Exit(EXIT_FAILURE);
}

#endif

#include "base/callback.h"

#include <stdio.h>

FW_THREAD_LOCAL fw_position fw_this_position;

enum { FATAL_PHASE1_ERROR = 3 }; /* of the Itanium C++ ABI */

/* The search for a handler fails before anything is unwound. So the thrower calls std::terminate,
 * which names the exception, and a core dump still shows the throw. */
__attribute__((used)) int fw_refuse_unwinding(void) {
    fputs("forkwise: an exception or a thread's exit must not leave a task or a callback\n",
          stderr);
    return FATAL_PHASE1_ERROR;
}

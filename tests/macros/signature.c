/* A task that is used in every way, under the signature that the command line gives it. */
#include <forkwise.h>

#ifndef SIGNATURE
#define SIGNATURE FW_TASK(long, task, (int, n))
#endif

SIGNATURE {
    FW_HANDLE(task) handle;
    FW_FORK(handle, task, n - 1);
    FW_CALL(task, n - 2);
    return FW_JOIN(handle, task);
}

int main(void) {
    return FW_RUN(NULL, NULL, task, 1) || FW_SUBMIT(NULL, NULL, task, 1);
}

#include "base/thread.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* A fault signal that is blocked kills the process without running its handler. */
static void fill_asynchronous(sigset_t *signals) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigfillset(signals);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(signals, faults[i]);
}

fw_status fw_thread_start(fw_thread *thread, size_t stack_size, void *(*routine)(void *),
                          void *arg) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return FW_NO_THREAD;
    int error = stack_size ? pthread_attr_setstacksize(&attributes, stack_size) : 0;
    if (error == 0) {
        sigset_t blocked, callers;
        fill_asynchronous(&blocked);
        pthread_sigmask(SIG_SETMASK, &blocked, &callers);
        error = pthread_create(thread, &attributes, routine, arg);
        pthread_sigmask(SIG_SETMASK, &callers, NULL);
    }
    pthread_attr_destroy(&attributes);
    return error == 0 ? FW_OK : FW_NO_THREAD;
}

void fw_thread_join(fw_thread thread) {
    pthread_join(thread, NULL);
}

fw_thread fw_thread_self(void) {
    return pthread_self();
}

void fw_thread_on_fork(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}

void fw_thread_name(const char *prefix, const char *suffix) {
    char name[16]; /* the kernel's limit */
    int room = (int)sizeof name - 2 - (int)strlen(suffix);
    if (snprintf(name, sizeof name, "%.*s-%s", room, prefix, suffix) > 0)
        pthread_setname_np(pthread_self(), name);
}

/* What a program asks of the machine that it runs on, which is simulated or real. */
#ifndef SIM_PROGRAMS_HOST_H
#define SIM_PROGRAMS_HOST_H

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps the calling thread's core busy, without touching memory. */
void host_work(double ns);

/* Keeps the calling thread off its core. */
void host_sleep(double ns);

/* The thread runs until the process ends. */
void host_start_thread(void *(*routine)(void *), void *arg);

/* Only what happens between these is measured. */
void host_begin_timing(void);
void host_end_timing(void);

/* Ends the process. */
__attribute__((noreturn)) void host_fail(const char *why);

#ifdef SIM_NATIVE
#define host_charge_fork() ((void)0)
#else
/* The simulated machine does not see instructions, and they are most of a fork. This charges the
 * difference between a fork's cost on a real core and what the simulated one has charged. */
void host_charge_fork(void);
#endif

#ifdef __cplusplus
}
#endif

#endif

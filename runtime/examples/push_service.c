/* A push service. Two perpetual loops, one for each platform, fetch messages and send them on one
 * shared pool. On SIGTERM or Ctrl-C it fetches no more, and deals with every message it has
 * fetched.
 *
 *     push_service [--terminate-itself] */
#define _POSIX_C_SOURCE 200809L

#include "require.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct message {
    long id;
} message;

typedef struct platform {
    const char *name;
    long fetched; /* only the loop's own thread fetches */
    atomic_long sent, bounced;
    fw_latch *has_fetched;
    _Atomic(fw_loop *) loop;
} platform;

enum { PLATFORMS = 2, UNKNOWN_DEVICE = 1 };
static platform platforms[PLATFORMS] = {{.name = "android"}, {.name = "ios"}};

/* Stands in for a query that claims messages: from here on, only this process has them. */
static int fetch(void *context, void *items, size_t most, size_t *count) {
    platform *from = context;
    message *messages = items;
    for (*count = 0; *count < most; ++*count) messages[*count].id = from->fetched++;
    fw_latch_count_down(from->has_fetched);
    return 0;
}

/* Stands in for a network call. */
static int send_message(void *context, void *item) {
    platform *to = context;
    nanosleep(&(struct timespec){.tv_nsec = 100 * FW_MICROSECOND}, NULL);
    if (((message *)item)->id % 100 == 99) return UNKNOWN_DEVICE;
    to->sent++;
    return 0;
}

static void note_bounce(void *context, void *item, int error) {
    (void)item, (void)error;
    ((platform *)context)->bounced++;
}

static void start(platform *target) {
    fw_pool *pool;
    fw_loop *loop;
    fw_pool_options senders = fw_fixed_preset(8);
    REQUIRE(fw_latch_create(&target->has_fetched, 1));
    REQUIRE(fw_pool_acquire(&pool, "push", &senders));
    REQUIRE(fw_loop_start(&loop, pool,
                          &(fw_loop_options){.item_size = sizeof(message),
                                             .batch_size = 200,
                                             .chunk_size = 25,
                                             .context = target,
                                             .fetch = fetch,
                                             .process = send_message,
                                             .on_error = note_bounce}));
    REQUIRE(fw_pool_release(pool)); /* the loop keeps it until it ends */
    target->loop = loop;
}

static void stop_loops(int signal) {
    (void)signal;
    for (int i = 0; i < PLATFORMS; i++) fw_loop_stop(platforms[i].loop, FW_FINISH_BATCH);
}

/* The library's threads block these signals, so this thread decides when the handler may run: only
 * while both loops exist. */
static void mask_signals(int how) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(how, &signals, NULL);
}

int main(int argc, char **argv) {
    mask_signals(SIG_BLOCK);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = stop_loops}, NULL);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = stop_loops}, NULL);
    for (int i = 0; i < PLATFORMS; i++) start(&platforms[i]);
    mask_signals(SIG_UNBLOCK);

    for (int i = 0; i < PLATFORMS; i++)
        REQUIRE(fw_latch_wait(platforms[i].has_fetched, FW_FOREVER));
    printf("sending; stop with Ctrl-C or kill %ld\n", (long)getpid());
    fflush(stdout);
    if (argc > 1 && strcmp(argv[1], "--terminate-itself") == 0) raise(SIGTERM);
    for (int i = 0; i < PLATFORMS; i++) REQUIRE(fw_loop_wait(platforms[i].loop, FW_FOREVER));

    mask_signals(SIG_BLOCK);
    long lost = 0;
    for (platform *each = platforms; each < platforms + PLATFORMS; each++) {
        REQUIRE(fw_loop_destroy(each->loop));
        fw_latch_destroy(each->has_fetched);
        printf("%s: fetched %ld, sent %ld, bounced %ld\n", each->name, each->fetched, each->sent,
               each->bounced);
        lost += labs(each->fetched - each->sent - each->bounced);
    }
    return lost == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
